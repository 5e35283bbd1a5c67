import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createMiner } from "../../processors/miner/processor.ts";
import { mineStored } from "../../processors/miner/task.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";

test("a page gives its posts and its same-site links", async () => {
  const html = `<h1>Pumps</h1><a href="/t/3#x">Thread 3</a><a href="http://other.test/">x</a><article><p>One &amp; two</p><p>three</article>`;
  const miner = createMiner({ settings: () => DEFAULT_SETTINGS, mine: mineStored, threads: 1, count() {} });
  const value = { site: "a.test", url: "http://a.test/", headers: {}, compression: "gzip", body: gzipSync(html) };
  const outputs = await miner.process([{ value, generation: 0, replayed: false }]);
  expect(outputs.posts[0].posts.map(({ text }) => text)).toEqual(["One & two\n\nthree"]);
  expect(outputs["crawl-events"][0].mined.links.map(({ url }) => url)).toEqual(["http://a.test/t/3"]);
});
