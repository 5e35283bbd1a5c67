import { IMAGES } from "./images.ts";
import { BOARDS, type BoardName, MEMBERS, type Post, THREADS, type Thread } from "./threads.ts";

const SITE = "Slack Line Kite Club";
const POSTS_PER_PAGE = 5;

/** Linked from the index, and forbidden by robots.txt. */
export const FORBIDDEN_PATH = "/forum/committee/";
/** Linked from a post, and returns 404. */
export const DEAD_PATH = "/thread/99-spar-weights-compared/";

const STYLE = `body{font:16px/1.5 system-ui,sans-serif;max-width:56rem;margin:auto;padding:1rem;color:#223}
.post{display:flex;gap:1rem;border-top:1px solid #ccd;padding:1rem 0}.post-author{flex:0 0 8rem}.avatar{display:block}
.post-content img{max-width:100%;height:auto}blockquote{background:#eef1f6;margin:.5rem 0;padding:.3rem 1rem}
.post-meta,.signature,footer{color:#667;font-size:.85rem}td,th{padding:.3rem 1rem .3rem 0;text-align:left}`;

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

const link = (path: string, text: string, rel?: string): string =>
  `<a href="${path}"${rel ? ` rel="${rel}"` : ""}>${text}</a>`;
const time = (at: string): string => `<time datetime="${at}">${DATE.format(new Date(at))}, ${at.slice(11, 16)}</time>`;
const boardPath = (board: string): string => `/forum/${board}/`;
const threadsIn = (board: string): Thread[] => THREADS.filter((thread) => thread.board === board);

export const imagePath = (name: string): string => `/uploads/${name}`;
export const avatarPath = (handle: string): string => `/avatars/${handle}.png`;

function threadPath({ id, title }: Thread, page = 1): string {
  const slug = title.toLowerCase().match(/\w+/g)?.join("-");
  return `/thread/${id}-${slug}/${page > 1 ? `page-${page}` : ""}`;
}

export function layout(title: string, main: string, trail: string[] = []): string {
  return `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>${title} - ${SITE}</title><style>${STYLE}</style></head>
<body>
<header><nav class="breadcrumbs">${[link("/", SITE), ...trail].join(" › ")}</nav></header>
<main>
<h1>${title}</h1>
${main}
</main>
<footer>This forum is gleaner's demo. The club and its members are invented.</footer>
</body>
</html>
`;
}

function table(name: string, headings: string[], rows: (string | number)[][]): string {
  const cells = (tag: string, row: (string | number)[]): string =>
    `<tr>${row.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
  return `<table class="${name}">\n${[cells("th", headings), ...rows.map((row) => cells("td", row))].join("\n")}\n</table>`;
}

function indexPage(): string {
  const rows = Object.entries(BOARDS).map(([name, { title, about }]) => [
    link(boardPath(name), title),
    about,
    threadsIn(name).length,
  ]);
  const committee = [link(FORBIDDEN_PATH, "Committee"), "Minutes and accounts", 0];
  return layout("Forums", table("forum-list", ["Forum", "About", "Threads"], [...rows, committee]));
}

function boardPage(board: BoardName): string {
  const rows = threadsIn(board)
    .toReversed()
    .map((thread) => [
      link(threadPath(thread), thread.title),
      thread.posts.length - 1,
      ...thread.posts.slice(-1).map(({ at }) => time(at)),
    ]);
  return layout(BOARDS[board].title, table("thread-list", ["Thread", "Replies", "Last post"], rows));
}

function quoteOf({ by, text }: Post): string {
  return `<blockquote class="quote"><cite>${by} wrote:</cite><p>${text.split(/(?<=[.?!]) /, 1)[0]}</p></blockquote>`;
}

function postHtml(thread: Thread, post: Post): string {
  const { by, at, text, quotes, images = [], deadLink } = post;
  const number = thread.posts.indexOf(post) + 1;
  const id = `post-${thread.id * 100 + number}`;
  const quoted = quotes === undefined ? undefined : thread.posts[quotes];
  const { signature } = MEMBERS[by];
  return `<article class="post" id="${id}">
<div class="post-author"><img class="avatar" src="${avatarPath(by)}" width="64" height="64" alt=""><span class="username">${by}</span></div>
<div class="post-main">
<div class="post-meta">${time(at)} ${link(`#${id}`, `#${number}`)}</div>
<div class="post-content">
${quoted ? quoteOf(quoted) : ""}<p>${text}${deadLink ? ` ${link(DEAD_PATH, "Spar weights compared")}` : ""}</p>
${images.map((name) => `<p><img src="${imagePath(name)}" alt="${IMAGES[name].alt}"></p>`).join("")}</div>
${signature ? `<div class="signature">${signature}</div>` : ""}</div>
</article>`;
}

function threadPages(thread: Thread): [string, string][] {
  const count = Math.ceil(thread.posts.length / POSTS_PER_PAGE);
  return Array.from({ length: count }, (_, index) => {
    const page = index + 1;
    const posts = thread.posts.slice(index * POSTS_PER_PAGE, page * POSTS_PER_PAGE);
    const previous = page > 1 ? link(threadPath(thread, page - 1), "Previous", "prev") : "";
    const next = page < count ? link(threadPath(thread, page + 1), "Next", "next") : "";
    const pager = count > 1 ? `\n<nav class="pagination">${previous} Page ${page} of ${count} ${next}</nav>` : "";
    const main = posts.map((post) => postHtml(thread, post)).join("\n") + pager;
    const board = link(boardPath(thread.board), BOARDS[thread.board].title);
    return [threadPath(thread, page), layout(thread.title, main, [board])];
  });
}

/** The HTML of every page that a crawler may fetch, by path. */
export const PAGES = new Map<string, string>([
  ["/", indexPage()],
  ...(Object.keys(BOARDS) as BoardName[]).map((board): [string, string] => [boardPath(board), boardPage(board)]),
  ...THREADS.flatMap(threadPages),
]);
