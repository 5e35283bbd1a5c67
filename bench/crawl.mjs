#!/usr/bin/env node
// Times whole crawls of real forum pages on loopback: crawl.mjs [peers] [pace] [scale] [replay] [memory] [start], or all.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { nodeWith, peerPython } from "./support/install.mjs";
import {
  fromRoot,
  GLEANER,
  inScratch,
  inTurns,
  machine,
  mapValues,
  measure,
  median,
  rounded,
} from "./support/measure.mjs";
import { withWeb } from "./support/web.mjs";

const SIZE = { hosts: 20, pages: 100 };

const crawl = (data, seeds, ...flags) => [...GLEANER, "crawl", ...seeds, "--data", data, "--rate", "0", ...flags];

/** A run counts only if it fetched every page. */
async function timed(web, command, cwd) {
  await web.stats();
  const { seconds, cpuSeconds, megabytes } = await measure(command, { cwd });
  const { expected, pages, repeats, seconds: fetching } = await web.stats();
  if (pages !== expected) throw new Error(`${command[1]} fetched ${pages} of ${expected} pages`);
  return { pages, repeats, seconds, fetching, perSecond: pages / seconds, perCpuSecond: pages / cpuSeconds, megabytes };
}

const embedded = (web, ...flags) => inScratch((data) => timed(web, crawl(data, web.seeds, ...flags)));

const onServers = (web) =>
  inScratch(async (data) => {
    const servers = (command) => execFileSync(GLEANER[0], [GLEANER[1], command, "--data", data], { stdio: "ignore" });
    servers("up");
    try {
      return await timed(web, crawl(data, web.seeds));
    } finally {
      servers("down");
    }
  });

const PARTS = {
  peers: () =>
    withWeb(SIZE, async (web) => {
      const python = peerPython("trafilatura");
      const crawlee = nodeWith("crawlee", "@crawlee/cheerio@3");
      const peer = (command) => inScratch((folder) => timed(web, command(folder), folder));
      const scrapy = (mode) =>
        peer((folder) => [python, fromRoot("bench/peers/spider.py"), mode, join(folder, "out.jsonl"), ...web.seeds]);
      const jobs = {
        "gleaner, embedded": () => embedded(web),
        "Scrapy with trafilatura": () => scrapy("extract"),
        "gleaner, Kafka and S3": () => onServers(web),
        "Scrapy, links only": () => scrapy("links"),
        "Crawlee, links only": () =>
          peer(() => [process.execPath, fromRoot("bench/peers/crawlee.mjs"), crawlee, ...web.seeds]),
      };
      const runs = await inTurns(jobs, 3, "seconds");
      const base = runs["Scrapy with trafilatura"];
      const row = ({ perSecond, perCpuSecond, megabytes, repeats }) => ({
        "pages/s": rounded(perSecond),
        times: rounded(perSecond / base.perSecond),
        "pages/CPU-s": rounded(perCpuSecond),
        "times (CPU)": rounded(perCpuSecond / base.perCpuSecond),
        "peak MB": megabytes,
        repeats,
      });
      console.table(mapValues(runs, row));
    }),

  pace: () =>
    withWeb({ hosts: 200, pages: 40, latencyMs: 200 }, async (web) => {
      const { pages, fetching } = await embedded(web, "--rate", "0.25");
      // The time runs from the first page to the last, over which each host's 40 pages need 39 gaps of 4 s.
      // The turn that a host spends on its sitemap counts as lost.
      const allowed = (pages / 200 - 1) * 4;
      console.log(
        `200 hosts, 200 ms, --rate 0.25: ${rounded((100 * allowed) / fetching)}% of the pace that the limit allows`,
      );
    }),

  async scale() {
    const [small, large] = [
      await withWeb(SIZE, embedded),
      await withWeb({ ...SIZE, pages: SIZE.pages * 10 }, embedded),
    ];
    const row = ({ seconds, perSecond, megabytes }) => ({
      seconds: rounded(seconds),
      "pages/s": rounded(perSecond),
      "peak MB": megabytes,
    });
    console.table({ [`${small.pages} pages`]: row(small), [`${large.pages} pages`]: row(large) });
  },

  async replay() {
    for (const pages of [5, 500]) {
      await withWeb({ ...SIZE, pages }, (web) =>
        inScratch(async (data) => {
          const crawled = await timed(web, crawl(data, web.seeds));
          const replayed = await measure([...GLEANER, "replay", "miner", "--keywords", "the", "--data", data]);
          const [first, again] = [crawled, replayed].map((run) => `${rounded(run.seconds)} s, ${run.megabytes} MB`);
          console.log(`${crawled.pages} pages: the crawl ${first}; a replay of the miner ${again}`);
        }),
      );
    }
  },

  /** A short link that kept its whole page alive would show as 3 MB more for each page. */
  async memory() {
    const filler = `<script>${"/* filler */".repeat(250_000)}</script>`;
    for (const pages of [100, 1000]) {
      const server = createServer(({ url }, response) => {
        const page = url === "/" ? 0 : Number(/^\/t\/(\d+)-a-long-thread$/.exec(url)?.[1] ?? pages);
        if (page >= pages) return response.writeHead(404).end();
        const links = [1, 2].map((side) => `<a href="/t/${2 * page + side}-a-long-thread">More</a>`).join("");
        const text = `<p>This is the story of the ${page}th kite that we built, and of how well it flew.</p>`.repeat(9);
        response.writeHead(200, { "content-type": "text/html" }).end(`<article>${text}</article>${links}${filler}`);
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      const seed = `http://127.0.0.1:${server.address().port}/`;
      const { seconds, megabytes } = await inScratch((data) => measure(crawl(data, [seed])));
      server.close();
      console.log(`${pages} pages of 3 MB: ${rounded(seconds)} s, ${megabytes} MB at the peak`);
    }
  },

  start: () =>
    withWeb({ hosts: 1, pages: 1 }, async (web) => {
      const middle = async (run) => {
        const seconds = [];
        for (let round = 0; round < 9; round++) seconds.push((await run()).seconds);
        return `${Math.round(median(seconds) * 1000)} ms`;
      };
      console.log(`Node alone: ${await middle(() => measure([process.execPath, "-e", "0"]))}`);
      console.log(`--help: ${await middle(() => measure([...GLEANER, "--help"]))}`);
      console.log(`crawl --help: ${await middle(() => measure([...GLEANER, "crawl", "--help"]))}`);
      for (const rate of ["0", "2"]) {
        const onePage = () =>
          inScratch((data) => measure([...GLEANER, "crawl", ...web.seeds, "--data", data, "--rate", rate]));
        console.log(`A crawl of one page at --rate ${rate}: ${await middle(onePage)}`);
      }
    }),
};

console.log(machine());
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
