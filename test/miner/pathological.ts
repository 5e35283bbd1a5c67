import { document, mine, PARAGRAPHS, POSTS, plainPost, thread } from "./pages.ts";

const times = (count, piece) => Array.from({ length: count }, (_, at) => piece(at)).join("");

/** Markup that would take a careless miner quadratic time: how many of a thing, and the page that has so many. */
export const SHAPES = {
  "nested elements": [100_000, (n) => "<div>a word ".repeat(n)],
  "nested posts": [
    10_000,
    (n) =>
      times(
        n,
        (at) =>
          `<div class="post"><a class="author" href="/u/${at}">u${at}</a> 2 May 2020 <div class="text">${PARAGRAPHS[at % 4]}</div>`,
      ),
  ],
  "stray end tags": [100_000, (n) => "<b><table>".repeat(n) + "</i></div></b>".repeat(n)],
  "sibling paragraphs": [
    50_000,
    (n) => times(n, (at) => `<p>Sentence number ${at} of a very long article, which goes on.</p>`),
  ],
  "sibling posts": [10_000, (n) => times(n, (at) => plainPost({ ...POSTS[at % 3], id: at + 100 }))],
  "sibling posts of an engine": [
    20_000,
    (n) =>
      `<div class="answer">${times(n, (at) => `<p class="post-signature"><i class="user-details"><a>${at}</a></i></p>`)}<div class="post-text">Hello</div></div>`,
  ],
  "sibling links": [50_000, (n) => times(n, (at) => `<h2><a href="/topic/${at}-a/">The title of topic ${at}</a></h2>`)],
  "sibling images": [
    50_000,
    (n) => thread([{ ...POSTS[0], text: `<figure>${times(n, (at) => `<img src="/${at}.jpg">`)}x</figure>` }, ...POSTS]),
  ],
  "distinct classes": [
    20_000,
    (n) => times(n, (at) => `<div class="c${at >> 1} d${at % 97}">${PARAGRAPHS[0]} 2 May 2020</div>`),
  ],
  "classes of one element": [
    50_000,
    (n) => `<div class="${times(n, (at) => `c${at} `)}">${PARAGRAPHS.join("")}</div>`.repeat(3),
  ],
  "attributes of one element": [100_000, (n) => `<img ${times(n, (at) => `a${at}=1 `)}>`],
  "characters of a URL": [
    200_000,
    (n) => `<a href="/${"t/1-".repeat(n)}">a</a><img src="/${"wp-content/".repeat(n)}" srcset="${"a,".repeat(n)}">`,
  ],
  "spaces and digits": [
    400_000,
    (n) =>
      `<h1>a${" ".repeat(n)}b</h1><p id="${"a".repeat(n)}" title="${"1 ".repeat(n)}" style="${"background ".repeat(n)}">${"1".repeat(n)}`,
  ],
  "nested JSON-LD": [
    20_000,
    (n) =>
      `<script type="application/ld+json">${'{"@type":"Question","text":"a","comment":'.repeat(n)}1${"}".repeat(n)}</script>`,
  ],
};

export const mineShape = (html) => mine(document(html), { images: "all", keywords: ["flour"] });
