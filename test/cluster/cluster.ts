import { join } from "node:path";
import { expect, inject, onTestFinished, vi } from "vitest";
import { loadSettings } from "../../cli/input/settings.ts";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { createLogger } from "../../connectors/logger.ts";
import { withProject } from "../../project/open.ts";
import { anythingToFetch } from "../../project/site-status.ts";
import { measureLag } from "../../runtime/flow/lag.ts";
import { urlId } from "../../schemas/ids.ts";
import { REQUIRED_STAGES } from "../../topology/graph.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject, PATIENTLY, serverProject } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";

export const UNHURRIED = { ...PATIENTLY, timeout: 180_000, interval: 100 };

// Each wait has its own limit. A test here starts many processes, so its sum grows with the load of the machine.
vi.setConfig({ testTimeout: 900_000 });

/** A lease outlives any test, so one that a fault loses and nobody hands back shows as a crawl that never ends. */
const CRAWLING = ["--rate", "0", "--timeout-seconds", "600"];

/** Forums that hold their answers until the test lets them go, so that a crawl is under way at every fault. */
export async function gatedForums({ sites = 2, threads = 40 } = {}) {
  const forums = [];
  const held = [];
  let [allowed, answered] = [Number.POSITIVE_INFINITY, 0];
  const answerHeld = () => {
    while (held.length > 0 && answered < allowed) {
      const { route, exchange } = held.shift();
      if (exchange[1].destroyed) continue;
      answered++;
      if (typeof route === "string") exchange[1].writeHead(200, { "content-type": "text/html" }).end(route);
      else route(...exchange);
    }
  };
  for (let at = 0; at < sites; at++) {
    const forum = await startForum({ threads, pictures: 1, host: `127.0.0.${at + 1}` });
    for (const [path, route] of Object.entries(forum.routes)) {
      forum.routes[path] = (...exchange) => answerHeld(held.push({ route, exchange }));
    }
    forums.push(forum);
  }
  const urls = forums.map((forum) => forum.url());
  const calm = embeddedProject();
  await calm.ok("crawl", ...urls, ...CRAWLING);
  const expected = await resultsOf(calm, folderBlobs(join(calm.data, "blobs")));
  expect([expected.posts.length, expected.images.length]).toEqual([sites * threads * 3, sites * threads]);
  for (const forum of forums) forum.log.length = 0;
  [allowed, answered] = [0, 0];
  return {
    forums,
    urls,
    expected,
    /** Lets this many more answers go, and returns once half of them have, with the rest on their way. */
    async flow(count) {
      const half = Math.max(allowed, answered) + count / 2;
      allowed += count;
      answerHeld();
      await expect.poll(() => answered, { ...UNHURRIED, interval: 2 }).toBeGreaterThanOrEqual(half);
    },
    /** Lets answers go without waiting for anyone to ask. */
    allow(count = Number.POSITIVE_INFINITY) {
      allowed += count;
      answerHeld();
    },
  };
}

/** The exported rows, and the documents that the sink keeps. */
async function resultsOf(project, blobs) {
  const dataset = await project.dataset();
  const keys = [
    ...dataset.posts.map(({ url }) => `posts/${urlId(url)}.json`),
    ...dataset.images.map(({ sha256 }) => `faces/${sha256}.json`),
  ];
  const documents = {};
  for (const key of new Set(keys)) {
    const { posts, faces } = JSON.parse((await blobs.get(key)) ?? "{}");
    documents[key] = posts ?? faces;
  }
  blobs.close();
  return { ...dataset, documents };
}

/** One project on servers. Each worker has a data folder of its own, as it would on a machine of its own. */
export function startCluster(variables = {}, servers = inject("servers")) {
  const operator = serverProject({ GLEANER_SESSION_SECONDS: "3", GLEANER_WORKERS: "1", ...variables }, servers);
  const { GLEANER_DATA: _, ...shared } = operator.env;
  const started = [];
  onTestFinished(({ task }) => {
    if (task.result?.state === "fail") for (const { names, output } of started) console.log(names, output.stderr);
  });

  async function worker(names = [], machine = embeddedProject(shared)) {
    const running = machine.start("run", ...names, "--metrics-port", "0");
    started.push({ names, ...running });
    const address = () => /Metrics are at (http:\S+?)\/metrics/.exec(running.output.stderr)?.[1];
    await expect.poll(() => address() ?? running.child.exitCode, UNHURRIED).not.toBeNull();
    expect(address(), running.output.stderr).toBeDefined();
    const get = (path) => fetch(address() + path);
    const ready = () => expect.poll(async () => (await get("/readyz")).status, UNHURRIED).toBe(200);
    await ready();
    return {
      ...running,
      names,
      machine,
      address: address(),
      get,
      ready,
      async metric(series) {
        const lines = (await (await get("/metrics")).text()).split("\n");
        return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length));
      },
      async end(signal) {
        expect(running.child.exitCode, running.output.stderr).toBeNull();
        running.child.kill(signal);
        return running.ended;
      },
    };
  }

  /** Waits for the crawl's end as `crawl` does, but runs no processor and writes nothing. */
  async function finished() {
    const given = await loadSettings({}, { ...shared, GLEANER_DATA: scratch() });
    await withProject(given, "read", createLogger("error", console.log), async (project) => {
      const look = () => measureLag(REQUIRED_STAGES, { topics: project.topics, settings: project.settings.state });
      const isOver = async () => {
        const [first, isCrawling, second] = [await look(), await anythingToFetch(project), await look()];
        const isLevel = [...first.lags, ...second.lags].every(({ records }) => records === 0);
        return isLevel && !isCrawling && first.appended === second.appended;
      };
      await expect.poll(isOver, { ...UNHURRIED, interval: 250 }).toBe(true);
    });
  }

  return {
    operator,
    prefix: shared.GLEANER_PREFIX,
    worker,
    finished,
    seed: (urls, ...flags) => operator.ok("seed", ...urls, ...CRAWLING, ...flags),
    async expectSameAs(web) {
      web.allow();
      await expect
        .poll(() => web.forums.every((forum) => new Set(forum.served()).size === forum.size), UNHURRIED)
        .toBe(true);
      await finished();
      const blobs = s3Blobs({ url: servers.s3, prefix: shared.GLEANER_PREFIX, credentials: servers.s3Credentials });
      expect(await resultsOf(operator, blobs)).toEqual(web.expected);
    },
  };
}
