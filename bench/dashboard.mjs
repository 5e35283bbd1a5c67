// Times every query of the dashboard over HTTP, and how long they keep the server's own thread from other work.
// Usage: node bench/dashboard.mjs [--posts 1000000] [--keep FOLDER]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Agent, setGlobalDispatcher } from "undici";
import { createLogger } from "../dist/connectors/logger.js";
import { QueryPools } from "../dist/dashboard/query-pools.js";
import { serveDashboard } from "../dist/dashboard/server.js";
import { withProject } from "../dist/project/open.js";
import { LONG_THREAD, wordOf, writeProject } from "./dashboard-data.mjs";
import { inScratch, machine, median, rounded } from "./support/measure.mjs";

const { values } = parseArgs({ options: { posts: { type: "string", default: "1000000" }, keep: { type: "string" } } });

setGlobalDispatcher(new Agent({ headersTimeout: 0 }));

async function timeQueries(project, overrides, url) {
  const figures = {};
  const ask = async (name, parameters) => {
    const response = await fetch(`${url}api/${name}?${new URLSearchParams(parameters)}`);
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
    return response.json();
  };
  async function time(label, work, times = 5) {
    const [runs, cpuBefore] = [[], process.cpuUsage()];
    let answer;
    while (runs.length < times) {
      const began = performance.now();
      answer = await work();
      runs.push(performance.now() - began);
    }
    const { user, system } = process.cpuUsage(cpuBefore);
    figures[label] = { "wall ms": rounded(median(runs)), "CPU ms": rounded((user + system) / 1000 / times) };
    if (answer?.rows) figures[label].rows = answer.rows.length;
    console.error(label, figures[label]);
    return answer;
  }
  const query = (label, name, parameters, times) => time(label, () => ask(name, parameters), times);
  const { site, threadId } = LONG_THREAD;

  await time(
    "first threads, while the catalog folds",
    async () => {
      while ((await ask("threads")).rows.length === 0) await sleep(100);
    },
    1,
  );
  const { posts } = await query("first totals (folds the catalog)", "totals", {}, 1);
  const queries = new QueryPools(overrides);
  await time("counting everything, on a new thread", () => queries.run("summary"), 1);
  await time("counting everything again", () => queries.run("summary"), 1);
  await queries.close();
  const [{ threadId: short, site: shortSite }] = (await ask("threads")).rows;
  await query("graph", "status");
  await query("totals", "totals");
  await query("sites", "sites");
  await query("threads", "threads");
  await query("threads, far down", "threads", { after: `[${Math.round(posts / 100)}]` });
  await query("threads of the oldest site", "threads", { site });
  await query("a short thread", "thread", { site: shortSite, threadId: short });
  await query("the long thread, far down", "thread", { site, threadId, after: JSON.stringify([24, "", 0]) });
  const [{ original }] = (await query("images", "pictures")).rows;
  await query("images with faces", "pictures", { only: "faces" });
  await query("images with duplicates", "pictures", { only: "duplicates" });
  await query("images of the oldest site", "pictures", { site });
  await query("a duplicate group", "copies", { original });
  await query("reasons", "reasons");
  await query("rejections of the commonest reason", "rejections", { reason: "listing" });
  await query("dead letters", "rejections", { reason: "dead-letter" });
  const pause = {
    method: "POST",
    headers: { origin: new URL(url).origin },
    body: JSON.stringify({ site, paused: true }),
  };
  await time("pausing a site", () => fetch(`${url}api/pause`, pause), 1);
  await query("first search (builds the word index)", "searchPosts", { q: wordOf(40_000) }, 1);
  await query("search, a rare word", "searchPosts", { q: wordOf(40_000) });
  await query("search, a word in 5% of posts", "searchPosts", { q: wordOf(90) }, 3);
  await query("search, a word in nearly every post", "searchPosts", { q: wordOf(1) }, 1);
  await query("search of images", "searchPictures", { q: wordOf(4000) }, 3);
  console.log(`${posts} posts in ${project.topics.log.location}, on ${machine()}`);
  console.table(figures);
}

await inScratch(async (scratch) => {
  const overrides = { data: values.keep ?? join(scratch, "data"), uiPort: 0 };
  if (!existsSync(overrides.data)) await writeProject(overrides.data, Number(values.posts));
  await withProject(overrides, "write", createLogger("warn", console.error), async (project) => {
    const dashboard = await serveDashboard(project, overrides);
    const delay = monitorEventLoopDelay();
    await fetch(`${dashboard.url}api/status`);
    delay.enable();
    await timeQueries(project, overrides, dashboard.url).finally(dashboard.close);
    console.log(`Longest stall of the main thread: ${Math.round(delay.max / 1e6)} ms`);
    console.log(`Peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
  });
});
