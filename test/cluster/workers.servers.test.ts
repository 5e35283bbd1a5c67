import { rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { postsKey } from "../../schemas/blob-keys.ts";
import { urlId } from "../../schemas/ids.ts";
import { REQUIRED_STAGES } from "../../topology/graph.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { startSite } from "../support/site.ts";
import { gatedForums, startCluster, UNHURRIED } from "./cluster.ts";

/** Run by npm run test:faults. */
const long = test.runIf(process.env.GLEANER_TEST_LONG);

const NAMES = REQUIRED_STAGES.map(({ name }) => name);
const owned = (worker, name) => worker.metric(`gleaner_owned_partitions{processor="${name}"}`);

test("kill -9 of each processor in turn, and the loss of its caches, changes no row", async () => {
  const web = await gatedForums();
  const cluster = startCluster();
  await cluster.seed(web.urls);
  const workers = await Promise.all(NAMES.map((name) => cluster.worker([name])));
  for (const worker of workers) {
    await web.flow(16);
    await worker.end("SIGKILL");
    rmSync(join(worker.machine.data, "views"), { recursive: true, force: true });
    await cluster.worker(worker.names, worker.machine);
  }
  await cluster.expectSameAs(web);
});

long("workers that join, stand by, leave, and freeze past their session change no row", async () => {
  const web = await gatedForums({ sites: 3, threads: 25 });
  const cluster = startCluster();
  await cluster.seed(web.urls);
  const workers = [await cluster.worker()];
  for (const _ of [2, 3]) {
    await web.flow(16);
    workers.push(await cluster.worker());
  }
  const shares = (name) => async () => (await Promise.all(workers.map((each) => owned(each, name)))).sort();
  await expect.poll(shares("miner"), UNHURRIED).toEqual([0, 1, 1]);
  await expect.poll(shares("dedup"), UNHURRIED).toEqual([0, 0, 1]);

  await web.flow(16);
  expect((await workers.shift().end("SIGTERM")).code).toBe(0);
  for (const [frozen, awake] of [workers, workers.toReversed()]) {
    await expect.poll(shares("frontier"), UNHURRIED).toEqual([1, 1]);
    await web.flow(16);
    frozen.child.kill("SIGSTOP");
    await expect.poll(() => owned(awake, "frontier"), UNHURRIED).toBe(2);
    await web.flow(16);
    frozen.child.kill("SIGCONT");
  }
  rmSync(join(workers[0].machine.data, "views"), { recursive: true });
  await cluster.expectSameAs(web);
});

long("a host keeps its pace while fetchers and frontiers come and go", async () => {
  const gapMs = 400;
  const forum = await startForum({ threads: 500 });
  const cluster = startCluster();
  await cluster.seed([forum.url()], "--rate", `${1000 / gapMs}`);
  const goesOn = () => expect.poll(() => forum.log.length, UNHURRIED).toBeGreaterThan(forum.log.length + 1);
  const moving = ["frontier", "fetcher"];
  await cluster.worker(["intake", "miner"]);
  let worker = await cluster.worker(moving);
  for (const signal of ["SIGTERM", "SIGKILL", "SIGTERM"]) {
    await goesOn();
    const next = await cluster.worker(moving);
    await goesOn();
    await worker.end(signal);
    worker = next;
  }
  await goesOn();
  // The forum's clock is this process's, which a busy machine may wake late for the first of two requests.
  const gaps = forum.log.slice(1).map(({ at }, before) => at - forum.log[before].at);
  expect(Math.min(...gaps)).toBeGreaterThan(gapMs * 0.6);
});

long("a sink that wakes from a freeze in mid-write takes back a page that a replay has deleted", async () => {
  const { s3, s3Credentials } = inject("servers");
  const held = [];
  const gate = await startSite({
    "*": (incoming, response) => {
      const { method, headers, url } = incoming;
      const answer = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      const pass = () => incoming.pipe(request(new URL(url, s3), { method, headers }, answer));
      if (method === "PUT" && url.includes("/posts/")) held.push(pass);
      else pass();
    },
  });
  const forum = await startForum({ threads: 1 });
  const cluster = startCluster();
  const blobs = s3Blobs({ url: s3, prefix: cluster.prefix, credentials: s3Credentials });
  onTestFinished(blobs.close);
  const isStored = async () => (await blobs.get(postsKey(urlId(forum.url())))) !== null;
  await cluster.seed([forum.url()]);
  const { GLEANER_DATA: _, ...shared } = cluster.operator.env;
  const machine = embeddedProject({ ...shared, GLEANER_S3: gate.url(new URL(s3).pathname) });
  const frozen = await cluster.worker(["s3-sink"], machine);
  await cluster.worker(NAMES.filter((name) => name !== "s3-sink"));
  await expect.poll(() => held.length, UNHURRIED).toBe(1);

  frozen.child.kill("SIGSTOP");
  await cluster.worker(["s3-sink"]);
  await cluster.operator.ok("replay", "miner", "--keywords", "xylophone");
  held[0]();
  await expect.poll(isStored, UNHURRIED).toBe(true);
  frozen.child.kill("SIGCONT");
  await expect.poll(isStored, UNHURRIED).toBe(false);
});
