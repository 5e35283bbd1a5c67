import { minePage } from "../../extraction/mine.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";

export const FETCHED_AT = Date.parse("2024-06-15T12:00:00Z");
export const ORIGIN = "https://forum.test";
export const TITLE = "Which flour makes the best sourdough";
export const QUICK = { seed: 7, numRuns: 200 };

export const POSTS = [
  {
    id: 9041,
    author: "marta_b",
    date: "2024-03-02T09:14",
    text: "My loaves come out flat whatever I try, and I suspect the flour from the corner shop.",
  },
  {
    id: 9057,
    author: "Oskar",
    date: "2024-03-02T11:40",
    text: "Look for at least twelve percent protein on the bag, then give the dough more time.",
  },
  {
    id: 9112,
    author: "rye guy",
    date: "2024-03-04T18:05",
    text: "A spoonful of rye wakes up a sleepy starter. Mine doubled within four hours.",
  },
];

export const PARAGRAPHS = [
  "The river had been rising for three days when the council finally closed the lower bridge, and by then most of the stalls had moved uphill.",
  "Traders who remembered the last flood said that the water had come faster this time, although the gauges upstream showed much the same level.",
  "Engineers will inspect the piers once the current drops, which could take until the end of the month, according to the county's own forecast.",
  "Until then a ferry runs every half hour from the old mill, and the market will stay in the school yard, where it has been doing rather well.",
];

export const shown = (date) => `${date.slice(8, 10)} March 2024, ${date.slice(11)}`;

export const document = (body, head = "", title = TITLE) =>
  `<!doctype html><html lang="en"><head><title>${title} | Bakers</title>${head}</head><body>
  <nav><a href="/">Home</a> <a href="/forum/bread/">Bread</a></nav><main><h1>${title}</h1>${body}</main>
  <footer>All rights reserved. <a href="/terms">Terms</a></footer></body></html>`;

/** A post in the markup of no known engine. */
export const plainPost = ({ id, author, date, text }) =>
  `<div class="entry" id="post-${id}"><div class="who"><a href="/members/${id}/">${author}</a><br>Joined: 5 May 2011</div>
  <div class="when">${shown(date)} <a href="#post-${id}">#</a></div><div class="words">${text}</div>
  <div class="signature">Baking since ${id}</div><a href="/reply?to=${id}">Reply</a></div>`;

export const thread = (posts = POSTS, head = "", after = "") => document(posts.map(plainPost).join("") + after, head);

export const article = (inside = "", head = "", after = "") =>
  document(
    `<article><p class="byline">By <a href="/author/ida">Ida Lindqvist</a> | March 5, 2024</p>
    <div class="story">${PARAGRAPHS.slice(0, 2)
      .map((text) => `<p>${text}</p>`)
      .join("")}${inside}${PARAGRAPHS.slice(2)
      .map((text) => `<p>${text}</p>`)
      .join("")}</div></article>${after}`,
    head,
    "The lower bridge is closed",
  );

export const jsonLd = (item) => `<script type="application/ld+json">${JSON.stringify(item)}</script>`;

export async function mine(html, { path = "/bread/flour", without = [], fetchedAt = FETCHED_AT, ...settings } = {}) {
  const { details: _, ...result } = await minePage(
    { url: ORIGIN + path, html, fetchedAt },
    { ...DEFAULT_SETTINGS, ...settings },
    without,
  );
  return result;
}

/** The first post of a thread that opens with this HTML. */
export async function opening(html, options = {}) {
  const { posts } = await mine(thread([{ ...POSTS[0], text: `${POSTS[0].text}${html}` }, ...POSTS.slice(1)]), options);
  return posts[0];
}

export const essentials = (posts) =>
  posts.map(({ author, date, text }) => ({ author, date: date?.slice(0, 16), text }));
