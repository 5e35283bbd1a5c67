import { text } from "node:stream/consumers";
import { expect, inject, onTestFinished, test } from "vitest";
import { KafkaLog } from "../../connectors/log/kafka/kafka-log.ts";
import { TopicClient } from "../../runtime/topic-client.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { readTopic } from "../support/runtime.ts";
import { reply, startSite } from "../support/site.ts";
import { startCluster, UNHURRIED } from "./cluster.ts";

async function startHook() {
  const notices = [];
  const take = async (request, response) => response.end(`${notices.push(JSON.parse(await text(request)))}`);
  return { url: (await startSite({ "/s3cr3t": take })).url("/s3cr3t"), notices };
}

test("a site's ending is announced once its last page is mined, and not again by the next frontier", async () => {
  const [forum, hook] = await Promise.all([startForum({ threads: 7 }), startHook()]);
  const refusing = await startSite(
    { "/robots.txt": reply(200, {}, "User-agent: *\nDisallow: /") },
    { host: "127.0.0.2" },
  );
  const cluster = startCluster({ GLEANER_WEBHOOK: hook.url });
  const topics = new TopicClient(new KafkaLog([inject("servers").kafka]), cluster.prefix);
  onTestFinished(() => topics.log.close());
  const endings = () => readTopic(topics, "site-endings");
  await cluster.seed([forum.url(), refusing.url()]);
  const first = await cluster.worker(["intake", "frontier", "fetcher"]);
  // With no miner, the forum has nothing to fetch after its first page.
  await expect.poll(async () => (await cluster.operator.json("status")).sites[0]?.pages, UNHURRIED).toBe(1);
  await cluster.worker(["miner"]);
  await expect.poll(async () => (await endings()).length, UNHURRIED).toBe(2);
  expect((await endings()).sort((a, b) => a.site.localeCompare(b.site))).toMatchObject([
    { site: forum.site, state: "complete", pages: 7, posts: 21 },
    { site: refusing.site, state: "blocked", reason: "robots-disallowed" },
  ]);

  await first.end("SIGTERM");
  await cluster.worker(["intake", "frontier", "fetcher"]);
  const other = await startForum({ threads: 1, host: "127.0.0.3" });
  await topics.log.append([{ topic: topics.name("seeds"), key: "k", value: Buffer.from("{") }]);
  await cluster.seed([other.url()]);
  const told = () =>
    hook.notices.flatMap(({ event, sites = [{}] }) => sites.map(({ site = "" }) => `${event} ${site}`));
  await expect
    .poll(() => told().sort(), UNHURRIED)
    .toEqual([
      "dead-letters ",
      `sites-blocked ${refusing.site}`,
      `sites-finished ${forum.site}`,
      `sites-finished ${other.site}`,
    ]);
  expect(await endings()).toHaveLength(3);
});

test("a crawl tells the webhook of its sites and its end before it exits", async () => {
  const [forum, hook] = await Promise.all([startForum({ threads: 3 }), startHook()]);
  await embeddedProject({ GLEANER_WEBHOOK: hook.url }).ok("crawl", forum.url(), "--rate", "0");
  expect(hook.notices).toMatchObject([
    { format: 1, project: "gleaner", event: "sites-finished", text: `gleaner: ${forum.site} is complete (posts: 9)` },
    { event: "crawl-finished", pages: 3, posts: 9 },
  ]);
});

test("a webhook that fails costs the crawl nothing, and its URL is not shown", async () => {
  const [forum, broken] = await Promise.all([startForum({ threads: 3 }), startSite({ "*": reply(500) })]);
  const project = embeddedProject({ GLEANER_WEBHOOK: broken.url("/s3cr3t") });
  const { code, stderr } = await project.run("crawl", forum.url(), "--rate", "0", "--log-level", "debug");
  expect([code, stderr.includes("s3cr3t"), broken.log.length]).toEqual([0, false, 6]);
  expect(stderr).toContain("did not take the notice crawl-finished (HTTP 500)");
});
