import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { picture } from "../support/forum.ts";
import { reply, startSite } from "../support/site.ts";

export function clubPage(title, posts, links = []) {
  const post = ({ id, by, on = "2024-05-01", text, images = [] }) => `
    <article class="post" id="post-${id}">
      <div class="post-author"><a class="username" href="/members/${by}/">${by}</a></div>
      <time datetime="${on}T10:00:00Z">${on}</time>
      <div class="post-content"><p>${text}</p>${images.map((src) => `<img src="${src}" alt="Shown in ${id}">`).join("")}</div>
    </article>`;
  const nav = links.map((href) => `<a href="${href}">Another thread</a>`).join(" ");
  return `<!doctype html><html><head><title>${title}</title></head><body><nav>${nav}</nav><h1>${title}</h1><main>${posts.map(post).join("")}</main></body></html>`;
}

export const THREADS = {
  "/": [
    "Welcome to the kite club",
    [
      {
        id: 101,
        by: "Marigold",
        text: "Our meadow is open on Sundays, and newcomers may borrow a zeppelin kite.",
        images: ["/own.jpg"],
      },
      {
        id: 102,
        by: "tobias_k",
        text: "Bring gloves, since the line cuts. Grüße aus Köln, 凧 🪁",
        images: ["/both.jpg"],
      },
    ],
    ["/t/2", "/t/3"],
  ],
  "/t/2": [
    "Mending a torn sail",
    [
      {
        id: 201,
        by: "tobias_k",
        on: "2023-02-03",
        text: "A xylophone fell on my sail and tore it from end to end.",
        images: ["/first.jpg", "/both.jpg"],
      },
      {
        id: 202,
        by: "Marigold",
        on: "2024-07-01",
        text: "Use marzipan-coloured tape on both sides, then sew it down.",
        images: ["/plan.png"],
      },
    ],
    ["/t/4"],
  ],
  "/t/3": [
    "Prices of carbon spars",
    [
      { id: 301, by: "quill", text: '=SUM(1,2) is what I paid, "more or less", for four of them last winter.' },
      {
        id: 302,
        by: "tobias_k",
        text: "Thanks Marigold and @quill. Write to tobias@example.org or call (415) 555-0132.",
      },
    ],
  ],
  "/t/4": [
    "Pictures from the festival",
    [
      {
        id: 401,
        by: "quill",
        text: "Here is a smaller copy of the torn sail, and the same plan again.",
        images: ["/smaller.jpg", "/plan-again.png"],
      },
      { id: 402, by: "tobias_k", text: "Those look familiar to me, although the weather was kinder that day." },
    ],
  ],
};

/** Four threads. `/smaller.jpg` is a near copy of `/first.jpg`, and `/plan-again.png` has the bytes of `/plan.png`. */
export async function startClub(host = "127.0.0.1") {
  const plan = await sharp(await picture(4))
    .png()
    .toBuffer();
  const files = {
    "/own.jpg": await picture(1),
    "/both.jpg": await picture(2),
    "/first.jpg": await picture(3, 192),
    "/smaller.jpg": await sharp(await picture(3, 192))
      .resize(128)
      .jpeg({ quality: 90 })
      .toBuffer(),
    "/plan.png": plan,
    "/plan-again.png": plan,
  };
  const routes = Object.fromEntries([
    ...Object.entries(THREADS).map(([path, thread]) => [path, clubPage(...thread)]),
    ...Object.entries(files).map(([path, bytes]) => [path, reply(200, { "content-type": "image/jpeg" }, bytes)]),
  ]);
  return { ...(await startSite(routes, { host })), files };
}

/** One request at a time, so that the first of two copies is always the same. */
export const CRAWL_FLAGS = ["--rate", "0", "--host-concurrency", "1"];

export function filesUnder(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

/** The files whose name or bytes hold the needle. One that goes while it is sought holds nothing. */
export function filesHolding(folder, needle, within = "") {
  const bytesOf = (file) => {
    try {
      return readFileSync(file);
    } catch {
      return Buffer.alloc(0);
    }
  };
  return filesUnder(folder)
    .filter((file) => file.includes(within))
    .filter((file) => file.includes(needle) || bytesOf(file).includes(needle));
}
