#!/usr/bin/env node
// Times one partition of a frontier with 100 URLs waiting at each host, on a local Kafka: frontier.mjs [HOSTS]. Linux only.
// `gleaner run frontier` is the real worker. This process stands in for fetchers and miners, so no request is sent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder } from "../dist/connectors/files.js";
import { createLogger } from "../dist/connectors/logger.js";
import { outcomeRecords } from "../dist/fetching/outcomes.js";
import { startStack, stopStack } from "../dist/infra/stack/stack.js";
import { withProject } from "../dist/project/open.js";
import { crawlEvent } from "../dist/schemas/records/crawl.js";
import { NOTHING_MINED } from "../dist/schemas/records/links.js";
import { plainSeed } from "../dist/schemas/seed.js";
import { GLEANER, inScratch, machine, rounded } from "./support/measure.mjs";

const HOSTS = Number(process.argv[2] ?? 50_000);
const URLS_PER_HOST = 100;
/** For each row, after half as many to warm up. */
const TIMED_REQUESTS = HOSTS * 2;

/** Long, so that a busy machine does not turn a run into a series of rebalances. */
const SESSION_SECONDS = 300;

const MISSING = { result: "rejected", reason: "not-found", detail: "HTTP 404" };

/** Four sites in five have their engine's stock robots.txt, apart from the Sitemap line. */
function robotsOf(site) {
  const number = Number(/\d+/.exec(site));
  const paths = [
    "admin",
    "account",
    "login",
    "search",
    "whats-new",
    `private-${number % 5 === 0 ? number : number % 5}`,
  ];
  return `User-agent: *\n${paths.map((path) => `Disallow: /${path}/\n`).join("")}Sitemap: https://${site}/sitemap.xml`;
}

/** `links` is null where no miner is at work. */
function answer(request, links) {
  const { kind, site, url } = request;
  const robotsTxt = kind === "robots" ? robotsOf(site) : null;
  const finding = kind === "page" || kind === "robots" ? { result: "fetched", robotsTxt } : MISSING;
  const events = outcomeRecords(request, finding, Date.now(), Date.now())["crawl-events"];
  if (kind !== "page" || !links) return events;
  const mined = { ...NOTHING_MINED, url, pageKind: "thread", keptPosts: 10, links, replayed: false };
  return [...events, crawlEvent(site, { mined })];
}

/** The events of a site whose rules and home page have been read. */
function history(site) {
  const home = `https://${site}/`;
  const asked = (kind, path) => ({ site, kind, url: home + path, subject: home + path, step: 0 });
  const links = Array.from({ length: URLS_PER_HOST }, (_, at) => ({
    url: `${home}threads/a-question-about-insulin-pumps.${100_000 + at}/`,
    nextPage: false,
    target: "thread",
    priority: 0,
  }));
  return [
    crawlEvent(site, { seeded: plainSeed(home) }),
    ...answer(asked("robots", "robots.txt")),
    ...answer(asked("tdmrep", ".well-known/tdmrep.json")),
    ...answer(asked("page", ""), links),
  ];
}

/** Answers every lease at once, and counts those for pages. */
async function standIn(topics) {
  const member = topics.member("fetcher", ["page-requests"]);
  let assignment = null;
  while (!assignment) assignment = await member.join().catch(() => sleep(200, null));
  const place = { topic: "page-requests", partition: 0 };
  const reader = topics.reader(place);
  const state = { pages: 0, epoch: 0, isAnswering: false, links: null, isOver: false };
  const ended = (async () => {
    for (let offset = 0; !state.isOver; ) {
      const { records, next } = await reader.read(offset);
      const requests = records.map(({ value }) => topics.codec(place.topic).decode(value));
      offset = next;
      state.epoch = requests.at(-1)?.epoch ?? state.epoch;
      const events = state.isAnswering ? requests.flatMap((request) => answer(request, state.links)) : [];
      await Promise.all([
        topics.append({ "crawl-events": events }),
        assignment.commit([{ ...place, offset, generation: 0 }]),
      ]);
      state.pages += requests.filter(({ kind }) => kind === "page").length;
    }
  })();
  state.stop = async () => {
    state.isOver = true;
    reader.close();
    await ended.finally(member.leave);
  };
  return state;
}

/** Gives `work` a running frontier: a wait that fails if it dies, and its CPU time and peak memory so far. */
async function withFrontier(data, work) {
  const args = [GLEANER[1], "run", "frontier", "--data", data, "--metrics-port", "0", "--log-level", "warn"];
  const child = spawn(GLEANER[0], [...args, "--session-seconds", `${SESSION_SECONDS}`], { stdio: "inherit" });
  const closed = once(child, "close");
  const proc = (file) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  try {
    return await work({
      async until(condition) {
        while (!(await condition())) {
          if (child.exitCode !== null || child.signalCode !== null) throw new Error("The frontier ended");
          await sleep(20);
        }
      },
      cpuSeconds: () =>
        proc("stat")
          .split(" ")
          .slice(13, 15)
          .reduce((sum, ticks) => sum + ticks / 100, 0),
      megabytes: () => Math.round((/VmHWM:\s+(\d+)/.exec(proc("status"))[1] * 1024) / 1e6),
    });
  } finally {
    child.kill("SIGTERM");
    await closed;
  }
}

async function measure(project, data) {
  const { topics } = project;
  for (let first = 0; first < HOSTS; first += 100) {
    const sites = Array.from({ length: Math.min(100, HOSTS - first) }, (_, at) => `forum-${first + at}.example`);
    await topics.append({ "crawl-events": sites.flatMap(history) });
  }
  const fetcher = await standIn(topics);
  const rows = {};

  /** From the start of the process to its first request. */
  const starting = (name, more = () => {}) => {
    const since = Date.now();
    return withFrontier(data, async (frontier) => {
      await frontier.until(() => fetcher.epoch > since);
      rows[name] = {
        seconds: (Date.now() - since) / 1000,
        cpuSeconds: frontier.cpuSeconds(),
        megabytes: frontier.megabytes(),
      };
      console.log(
        `Timed the ${name}: ${rows[name].seconds} s, ${rounded(rows[name].cpuSeconds)} s of CPU, ${rows[name].megabytes} MB`,
      );
      await more(frontier);
    });
  };

  try {
    await starting("rebuild without the cache");
    const views = join(data, "views");
    const cache = readdirSync(views).reduce((sum, file) => sum + statSync(join(views, file)).size, 0);
    console.log(`${HOSTS * URLS_PER_HOST} URLs wait at ${HOSTS} hosts, in a cache of ${Math.round(cache / 1e6)} MB`);
    fetcher.isAnswering = true;
    await starting("restart with the cache", async ({ until, cpuSeconds, megabytes }) => {
      const release = async (count) => {
        const before = { at: Date.now(), pages: fetcher.pages, cpu: cpuSeconds() };
        await until(() => fetcher.pages >= before.pages + count);
        const [seconds, cpu] = [(Date.now() - before.at) / 1000, cpuSeconds() - before.cpu];
        const requests = fetcher.pages - before.pages;
        const rates = { perSecond: requests / seconds, perCpuSecond: requests / cpu };
        return { seconds, cpuSeconds: cpu, megabytes: megabytes(), ...rates };
      };
      await release(TIMED_REQUESTS / 2);
      rows["release, and fold each outcome"] = await release(TIMED_REQUESTS);
      fetcher.links = [];
      rows["the same, and a mined page with no links"] = await release(TIMED_REQUESTS);
    });
  } finally {
    await fetcher.stop();
  }
  for (const row of Object.values(rows)) for (const name in row) row[name] = rounded(row[name]);
  console.table(rows);
}

console.log(machine());
await inScratch(async (folder) => {
  const [stack, data] = [join(folder, "stack"), join(folder, "data")];
  const { kafka } = await startStack({
    folder: stack,
    cache: cacheFolder(process.env),
    only: ["kafka"],
    log: () => {},
  });
  try {
    const logger = createLogger("warn", (line) => process.stderr.write(line));
    await withProject(
      { data, kafka: [kafka], partitions: 1, sessionSeconds: SESSION_SECONDS },
      "create",
      logger,
      (project) => measure(project, data),
    );
  } finally {
    await stopStack(stack, { signal: "SIGKILL" });
  }
});
