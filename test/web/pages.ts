import { threadPage } from "../support/forum.ts";
import { reply } from "../support/site.ts";

export const FAST = ["--rate", "0"];

export const remark = (name, at) =>
  `This is remark ${at} of the thread ${name}, which goes on for long enough to be a post.`;

/** A thread whose posts name it. `head` and `tail` are added to the page, and `images` to its first post. */
export function thread(name, { posts = 3, links = [], head = "", tail = "", images = [] } = {}) {
  const all = Array.from({ length: posts }, (_, at) => ({
    id: 100 + at,
    text: remark(name, at),
    images: at ? [] : images,
  }));
  return threadPage(`Thread ${name}`, all, links)
    .replace("</head>", `${head}</head>`)
    .replace("</body>", `${tail}</body>`);
}

export function board(paths, tail = "") {
  const row = (path) =>
    `<li class="row"><h3><a href="${path}">A long talk about ${path}</a></h3><span>3 replies</span></li>`;
  return `<!doctype html><html><head><title>Board</title></head><body><h1>Board</h1><ul>${paths.map(row).join("")}</ul>${tail}</body></html>`;
}

export const served = (type, body, headers = {}) => reply(200, { "content-type": type, ...headers }, body);
export const redirect = (location) => reply(302, { location });

export function sitemap(entries, tag = "url") {
  const entry = ([loc, lastmod]) =>
    `<${tag}><loc>${loc}</loc>${lastmod ? `<lastmod>${lastmod}</lastmod>` : ""}</${tag}>`;
  const root = tag === "url" ? "urlset" : "sitemapindex";
  return `<?xml version="1.0"?><${root}>${entries.map((each) => entry([each].flat())).join("")}</${root}>`;
}

/** The names of the threads whose posts are among the rows. */
export const threadsIn = (rows) =>
  [...new Set(rows.flatMap(({ text }) => /the thread (\S+),/.exec(text)?.[1] ?? []))].sort();

/** The reason of each rejected path of a site. */
export function reasonsAt(site, rejections) {
  const own = rejections.filter(({ url }) => url.startsWith(`${site.origin}/`));
  return Object.fromEntries(own.map(({ url, reason }) => [url.slice(site.origin.length), reason]));
}

export const gapsAt = ({ log }) => log.slice(1).map(({ at }, before) => at - log[before].at);
