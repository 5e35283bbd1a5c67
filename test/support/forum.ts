import sharp from "sharp";
import { reply, startSite } from "./site.ts";

/** Numbers from 0 up to 1 that depend on the seed alone. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 2654435761);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (state >>> 8) / 2 ** 24;
  };
}

/** A picture that looks like no other number's. */
export function picture(number, side = 96) {
  const random = seededRandom(number);
  const pixels = Buffer.from(Array.from({ length: 8 * 8 * 3 }, () => random() * 256));
  return sharp(pixels, { raw: { width: 8, height: 8, channels: 3 } })
    .resize(side, side)
    .jpeg()
    .toBuffer();
}

export function threadPage(title, posts, links = []) {
  const post = ({ id, text, images = [] }, at) => `
    <article class="post" id="post-${id}">
      <div class="post-author"><a class="username" href="/members/member${at}/">member${at}</a></div>
      <time datetime="2024-05-0${(at % 9) + 1}T10:00:00Z">${(at % 9) + 1} May 2024</time>
      <div class="post-content"><p>${text}</p>${images.map((src) => `<img src="${src}" alt="Picture of post ${id}">`).join("")}</div>
    </article>`;
  const nav = links.map((href) => `<a href="${href}">Another thread</a>`).join(" ");
  return `<!doctype html><html><head><title>${title}</title></head><body><nav>${nav}</nav><h1>${title}</h1><main>${posts.map(post).join("")}</main></body></html>`;
}

export const SUBJECTS = ["kites", "boats", "gardens"];

const REMARKS = [
  (subject) =>
    `I took up ${subject} last spring, and I would be glad of any advice on what a beginner should buy first.`,
  (subject) => `Borrow before you spend anything. Most people who like ${subject} have more gear than they can use.`,
  () => "That matches my own experience, although it took me two wet summers and a lot of money to learn it.",
];

/**
 * Threads `/` and `/t/1` to `/t/(threads-1)` as a binary tree. Each has three posts on one of the subjects, and its first
 * post shows `pictures` pictures of its own. The home page also has one dead link.
 */
export async function startForum({ threads, pictures = 0, host = "127.0.0.1" }) {
  const routes = {};
  for (let thread = 0; thread < threads; thread++) {
    const numbers = Array.from({ length: pictures }, (_, at) => thread * pictures + at);
    const posts = [0, 1, 2].map((at) => ({
      id: thread * 3 + at + 1,
      text: `${REMARKS[at](SUBJECTS[thread % 3])} (${thread})`,
      images: at === 0 ? numbers.map((number) => `/pictures/${number}.jpg`) : [],
    }));
    const children = [2 * thread + 1, 2 * thread + 2].filter((child) => child < threads).map((child) => `/t/${child}`);
    routes[thread ? `/t/${thread}` : "/"] = threadPage(
      `Thread ${thread}`,
      posts,
      thread ? children : [...children, "/t/999999"],
    );
    for (const number of numbers) {
      routes[`/pictures/${number}.jpg`] = async (...exchange) =>
        reply(200, { "content-type": "image/jpeg" }, await picture(number))(...exchange);
    }
  }
  const site = await startSite(routes, { host });
  /** Requests for the forum's own pages and pictures. */
  const served = () => site.paths().filter((path) => path in routes);
  return { ...site, served, size: Object.keys(routes).length };
}
