import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import sharp from "sharp";
import { picture } from "../support/forum.ts";
import { reply, startSite } from "../support/site.ts";
import { board, redirect, served, sitemap, thread } from "./pages.ts";

const meta = (name, content) => `<meta name="${name}" content="${content}">`;
const jpeg = async (number, headers = {}) => served("image/jpeg", await picture(number), headers);

/** One site with every kind of fault that a site can show, and the other site that one of its pages redirects to. */
export async function startMisbehavingSite() {
  const elsewhere = await startSite({ "*": thread("elsewhere") }, { host: "127.0.0.2" });
  const site = await startSite();
  const withBytes = (html, bytes) =>
    Buffer.concat(
      html.split("BYTES").flatMap((part, at) => [at ? Buffer.from(bytes) : Buffer.alloc(0), Buffer.from(part)]),
    );
  const session = () => `/viewtopic.php?t=5&sid=${randomBytes(16).toString("hex")}`;
  const mapOf = (name) => sitemap([site.url(`/t/mapped-${name}`), site.url("/members/someone/"), elsewhere.url()]);
  const logo = `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200"><circle cx="70" cy="80" r="50"/><rect x="110" y="120" width="70" height="50"/></svg>`;
  const gone = [1, 2, 3].map((number) => `/deleted/${number}.jpg`);
  const pictures = {
    "/c_fill,w_400/a.jpg": await jpeg(1),
    "/c_fill,w_1600/a.jpg": await jpeg(2),
    "/real.jpg": await jpeg(3),
    "/b-300x200.jpg": await jpeg(4),
    "/b.jpg": await jpeg(5),
    "/only-300x200.jpg": await jpeg(6),
    "/turned.jpg": served(
      "image/jpeg",
      await sharp(await picture(7))
        .resize(400, 200)
        .withMetadata({ orientation: 6 })
        .toBuffer(),
    ),
    "/shapes.png": served("image/png", await sharp(Buffer.from(logo)).png().toBuffer()),
    "/shapes-on-white.png": served(
      "image/png",
      await sharp(Buffer.from(logo)).flatten({ background: "#fff" }).png().toBuffer(),
    ),
    "/cut.jpg": served("image/jpeg", (await picture(8, 400)).subarray(0, 3000)),
    "/unavailable.jpg": await jpeg(9),
    "/reserved.jpg": await jpeg(10, { "x-robots-tag": "noimageai" }),
    ...Object.fromEntries(gone.map((path) => [path, redirect("/unavailable.jpg")])),
  };
  const tags = [
    '<img src="/c_fill,w_400/a.jpg" srcset="/c_fill,w_400/a.jpg 400w,/c_fill,w_1600/a.jpg 1600w">',
    '<img src="data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAA=" data-src="/real.jpg">',
    ...[
      "/b-300x200.jpg",
      "/only-300x200.jpg",
      "/turned.jpg",
      "/shapes.png",
      "/shapes-on-white.png",
      "/cut.jpg",
      "/reserved.jpg",
      ...gone,
    ].map((src) => `<img src="${src}">`),
  ];
  const linked = {
    "/t/bom": served("text/html; charset=windows-1251", `\ufeff${thread("bom-é")}`),
    "/t/cp1252": served("text/html; charset=windows-1252", withBytes(thread("cp-BYTES"), [0x92, 0x80])),
    "/forum/index.php/msg/7/": thread("base", { head: '<base href="/forum/">', links: ["index.php/fa/9/"] }),
    "/t/pictures": thread("pictures").replace("</p>", `</p>${tags.join("")}`),
    "/t/yesterday": thread("yesterday").replace(/<time.*?<\/time>/g, '<span class="date">yesterday 4:25 PM</span>'),
    "/t/session": (...exchange) => reply(200, {}, thread("session", { links: [session()] }))(...exchange),
    "/t/alias?ref=home": thread("alias", { head: '<link rel="canonical" href="/t/alias">' }),
    "/t/away": redirect(elsewhere.url()),
    "/t/loop": redirect("/t/loop"),
    "/t/drip": (_, response) => {
      const timer = setInterval(() => response.write("<p>"), 50);
      response.writeHead(200, { "content-type": "text/html" }).on("close", () => clearInterval(timer));
    },
    "/t/huge": reply(200, { "content-length": 2 ** 30 }),
    "/t/bomb": reply(200, { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(17 * 2 ** 20))),
    "/t/members-only": redirect("/login?next=x"),
    "/t/noindex": thread("noindex", { head: meta("robots", "noindex"), links: ["/t/behind-noindex"] }),
    "/t/nofollow": thread("nofollow", { head: meta("gleaner", "NOFOLLOW"), links: ["/t/behind-nofollow"] }),
    "/t/noai": reply(200, { "x-robots-tag": ["otherbot: nofollow", "noai"] }, thread("noai")),
    "/t/for-others": reply(200, { "x-robots-tag": "otherbot: noindex, nofollow" }, thread("for-others")),
    "/t/noimageai": thread("noimageai", { head: meta("robots", "noimageai"), images: ["/withheld.jpg"] }),
    "/t/tdm-meta": thread("tdm-meta", { head: meta("tdm-reservation", "1") }),
    "/t/signal": reply(200, { "content-signal": "search=yes, ai-train=no" }, thread("signal")),
    "/tdm/1": thread("tdm-file"),
    "/signalled/1": thread("signal-file"),
    "/t/hidden?s=x": thread("hidden"),
  };
  const calendar = (request, response) => {
    const year = Number(request.url.split("=")[1]);
    reply(
      200,
      {},
      `<title>Events</title><h1>Events in ${year}</h1><p>None.</p><a href="?year=${year + 1}">${year + 1}</a>`,
    )(request, response);
  };
  const feed = `<rss><channel><link>${site.url("/t/channel")}</link><item><link>${site.url("/t/in-feed")}</link></item></channel></rss>`;
  const long = `/t/${"x".repeat(5000)}`;
  Object.assign(site.routes, linked, pictures, {
    "/": board(
      Object.keys(linked),
      `<a href="${long}">Long</a> <a href="/events?year=2024">Events</a><link rel="alternate" type="application/rss+xml" href="/feed">`,
    ),
    "/robots.txt": served(
      "text/plain",
      `User-agent: *\nDisallow: /*?s=\nContent-Signal: /signalled/ ai-train=no\nSitemap: ${site.url("/index.xml")}`,
    ),
    "/.well-known/tdmrep.json": served("application/json", '[{"location": "/tdm/", "tdm-reservation": 1}]'),
    "/index.xml": served(
      "text/xml",
      sitemap(
        ["0", "1", "2"].map((times) => site.url(`/s${times}.xml.gz`)),
        "sitemap",
      ),
    ),
    "/s0.xml.gz": served("application/x-gzip", mapOf("plain")),
    "/s1.xml.gz": served("application/x-gzip", gzipSync(mapOf("once"))),
    "/s2.xml.gz": served("application/x-gzip", gzipSync(gzipSync(mapOf("twice"))), { "content-encoding": "gzip" }),
    "/feed": served("application/rss+xml", feed),
    "/events": calendar,
    "/viewtopic.php": (...exchange) => reply(200, {}, thread("five", { links: [session()] }))(...exchange),
    "/forum/index.php/fa/9/": thread("behind-base"),
    ...Object.fromEntries(
      ["alias", "in-feed", "behind-noindex", "behind-nofollow", "mapped-plain", "mapped-once", "mapped-twice"].map(
        (name) => [`/t/${name}`, thread(name)],
      ),
    ),
  });
  return { site, elsewhere, long, gone };
}
