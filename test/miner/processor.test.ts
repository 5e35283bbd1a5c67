import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { MINER } from "../../processors/miner/processor.ts";
import { mineStored } from "../../processors/miner/task.ts";
import { Erasures } from "../../schemas/erasures.ts";
import { sha256 } from "../../schemas/ids.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { threadPage } from "../support/forum.ts";
import { essentials, FETCHED_AT, ORIGIN, POSTS, thread } from "./pages.ts";

const SUBJECT = { site: "forum.test", url: `${ORIGIN}/t/1`, fetchedAt: FETCHED_AT };

function miner(settings = {}, blobs = undefined, erasures = new Erasures()) {
  const [count, warn] = [vi.fn(), vi.fn()];
  const mine = async (task) => structuredClone(await mineStored(structuredClone(task)));
  return {
    count,
    warn,
    ...MINER.create({
      erasures,
      settings: () => ({ ...DEFAULT_SETTINGS, ...settings }),
      blobs,
      mine,
      threads: 1,
      count,
      warn,
    }),
  };
}

const delivery = (page = {}) => ({
  value: { ...SUBJECT, headers: {}, compression: "gzip", body: gzipSync(thread()), ...page },
  generation: 4,
  replayed: true,
});

test("a page gives one posts record and one event, and the strategies that fell through are counted", async () => {
  const { process, count } = miner();
  const { posts, rejections, "crawl-events": events } = await process([delivery()]);
  expect(posts).toMatchObject([{ ...SUBJECT, generation: 4 }]);
  expect(essentials(posts[0].posts)).toEqual(essentials(POSTS));
  expect(rejections).toEqual([]);
  expect(events).toMatchObject([
    { site: "forum.test", mined: { url: SUBJECT.url, pageKind: "thread", keptPosts: 3, replayed: true } },
  ]);
  expect(count.mock.calls).toEqual(
    expect.arrayContaining([
      ["fell-through", "engine"],
      ["found-by", "induction"],
      ["link-unfollowed", "profile", 3],
    ]),
  );
});

test("a page that keeps nothing gives an empty record and a rejection of the same generation", async () => {
  const { posts, rejections } = await miner({ keywords: ["pasta"] }).process([delivery()]);
  expect(posts).toMatchObject([{ posts: [], generation: 4 }]);
  expect(rejections).toMatchObject([{ ...SUBJECT, kind: "page", reason: "no-keyword", generation: 4 }]);
});

test("an abandoned page still tells the frontier", () => {
  expect(miner().abandon(delivery())["crawl-events"]).toMatchObject([
    { mined: { url: SUBJECT.url, links: [], keptPosts: 0 } },
  ]);
});

test("a body may be in any stored compression, or in the blob store", async () => {
  const body = gzipSync(thread());
  const pages = [
    { compression: "br", body: brotliCompressSync(thread()) },
    { compression: "deflate", body: deflateSync(thread()) },
    { body: null, bodySha256: sha256(body) },
  ];
  const { posts } = await miner({}, { get: async () => body }).process(pages.map(delivery));
  expect(posts.map((record) => record.posts.length)).toEqual([3, 3, 3]);
});

test.for([
  ["a byte order mark beats the header", "text/html; charset=windows-1251", [0xef, 0xbb, 0xbf], "", [0xc3, 0xa9], "é"],
  ["windows-1252 is not Latin-1", 'text/html; charset="iso-8859-1"', [], "", [0x92, 0x80], "’€"],
  ["a meta names the encoding", "text/html", [], '<meta charset="shift_jis">', [0x93, 0xfa], "日"],
  ["an unnamed encoding is UTF-8 if it can be", "text/html", [], "", [0xc3, 0xa9], "é"],
])("%s", async ([, type, mark, head, bytes, text]) => {
  const [before, after] = thread(POSTS, head).split("corner");
  const body = gzipSync(Buffer.concat([mark, before, bytes, after].map((part) => Buffer.from(part))));
  const { posts } = await miner().process([delivery({ body, headers: { "content-type": type } })]);
  expect(posts[0].posts[0].text).toBe(POSTS[0].text.replace("corner", text));
});

test("a recipe that stops matching is reported once, and the posts are found all the same", async () => {
  const { process, warn, count } = miner({ recipes: { "forum.test": { body: ".gone" } } });
  const { posts } = await process([delivery(), delivery()]);
  expect(posts[1].posts).toHaveLength(3);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/recipe for forum\.test.*\.gone/)]]);
  expect(count.mock.calls.filter(([event]) => event === "recipe-missed")).toHaveLength(2);
});

test("the frontier is told neither of an erased author's posts nor of the images that only they show", async () => {
  const posts = [1, 2, 3].map((id) => ({
    id,
    text: `A remark on kites, the ${id}th of this thread.`,
    images: [`/${id}.jpg`],
  }));
  const erasures = new Erasures();
  erasures.marks.add(erasures.authorMark("*", "member1"));
  const page = delivery({ body: gzipSync(threadPage("Kites", posts)) });
  const [{ mined }] = (await miner({}, undefined, erasures).process([page]))["crawl-events"];
  expect(mined.keptPosts).toBe(2);
  expect(mined.images.map(({ url }) => new URL(url).pathname)).toEqual(["/1.jpg", "/3.jpg"]);
});

async function followed(html, signedIn) {
  const { process, count } = miner();
  const [{ mined }] = (await process([delivery({ body: gzipSync(html), signedIn })]))["crawl-events"];
  const [, , actions] = count.mock.calls.find(([, reason]) => reason === "action");
  return { actions, paths: mined.links.map(({ url }) => url.slice(ORIGIN.length)) };
}

const withLink = (link) => thread().replace("</body>", `${link}</body>`);

test.for([
  "/viewtopic.php?t=1&bookmark=1&hash=0a1b2c3d",
  "/discuss.php?d=4&pin=1&sesskey=Zk3pQ9xLm2",
  "/index.php?star=4&secure_key=880ea6a14ea49e85",
  "/fav.php?id=4&formhash=9f8e7d6c",
  "/keep/4?form_token=a1B2-c3D4_e5",
])("%s is followed by a guest, and is an action with a login", async (path) => {
  const html = withLink(`<a href="${path}">Merken</a>`);
  const guest = await followed(html, false);
  expect(guest.paths).toContain(path);
  expect(await followed(html, true)).toEqual({
    paths: guest.paths.filter((other) => other !== path),
    actions: guest.actions + 1,
  });
});

test.for([
  ["/t/1?pageToken=Q2hvb3NlTWU", 'rel="next"'],
  ["/board?hashtag=kites", ""],
  ["/t/api-token-expires-too-soon/2", ""],
])("%s is followed with a login", async ([path, attributes]) => {
  expect((await followed(withLink(`<a ${attributes} href="${path}">More of it</a>`), true)).paths).toContain(path);
});
