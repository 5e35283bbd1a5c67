import { setTimeout as sleep } from "node:timers/promises";
import kafkajs from "kafkajs";
import { describe, expect, inject, test } from "vitest";
import { projectWithModels } from "../search/models.ts";
import { useQdrant } from "../search/qdrant.ts";
import { seededRandom } from "../support/forum.ts";
import { startBrokers } from "./brokers.ts";
import { gatedForums, startCluster, UNHURRIED } from "./cluster.ts";
import { relayTo } from "./relay.ts";

const getQdrant = useQdrant();

async function leaderOf(brokers, topic) {
  const admin = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING }).admin();
  await admin.connect();
  const { topics } = await admin.fetchTopicMetadata({ topics: [topic] }).finally(() => admin.disconnect());
  return topics[0].partitions[0];
}

describe.runIf(process.env.GLEANER_TEST_LONG)(
  "the long faults, which npm run test:faults runs",
  { timeout: 1_800_000 },
  () => {
    test("with three brokers, a killed leader and then a frozen one change no row", async () => {
      const [brokers, web] = await Promise.all([startBrokers(3), gatedForums({ threads: 100 })]);
      const addresses = brokers.map((broker) => broker.address());
      const cluster = startCluster({}, { ...inject("servers"), kafka: addresses.join() });
      await cluster.seed(web.urls);
      await Promise.all([cluster.worker(), cluster.worker()]);
      const faults = [
        ["crawl-events", (broker) => broker.stop("SIGKILL"), (broker) => broker.start()],
        ["pages", (broker) => broker.signal("SIGSTOP"), (broker) => broker.signal("SIGCONT")],
      ];
      for (const [topic, harm, mend] of faults) {
        const partition = () => leaderOf(addresses, `${cluster.prefix}.${topic}`);
        await expect.poll(async () => (await partition()).isr.length, { ...UNHURRIED, interval: 1000 }).toBe(3);
        const leader = brokers[(await partition()).leader];
        await web.flow(60);
        await harm(leader);
        const since = performance.now();
        await web.flow(120);
        console.log(
          `The crawl went on ${Math.round(performance.now() - since)} ms after the leader of ${topic} was lost`,
        );
        await mend(leader);
      }
      await cluster.expectSameAs(web);
    });

    test("the vector store away for a while holds up no crawl, and ends with the same points", async () => {
      const [qdrant, web] = await Promise.all([getQdrant(), gatedForums({ threads: 30 })]);
      const relay = await relayTo(qdrant.url);
      const { GLEANER_MODELS } = (await projectWithModels()).env;
      const cluster = startCluster({ GLEANER_MODELS, GLEANER_PREFIX: qdrant.prefix, GLEANER_QDRANT: relay.url });
      const everything = { query: Array(384).fill(1), using: "all-MiniLM-L6-v2", limit: 1000, with_payload: true };
      const points = async () => {
        const { points } = await qdrant.client.query(`${qdrant.prefix}-posts`, everything);
        return points.map(({ payload }) => payload.postId).sort();
      };
      await cluster.seed(web.urls);
      const indexer = await cluster.worker(["embedder", "qdrant-sink"]);
      await cluster.worker(["intake", "frontier", "fetcher", "miner", "downloader", "dedup", "detector", "s3-sink"]);
      await web.flow(40);
      await expect.poll(points, { ...UNHURRIED, interval: 250 }).not.toEqual([]);
      relay.cut();
      await cluster.expectSameAs(web);
      await expect.poll(() => indexer.metric('gleaner_outage{service="qdrant"}'), UNHURRIED).toBe(1);
      await relay.restore();
      await expect.poll(points, { ...UNHURRIED, interval: 250 }).toEqual(web.expected.posts.map(({ id }) => id).sort());
    });

    test("twenty faults at random among three workers change no row", async () => {
      const web = await gatedForums({ sites: 4, threads: 150 });
      const cluster = startCluster({ GLEANER_PARTITIONS: "4" });
      await cluster.seed(web.urls);
      const workers = await Promise.all([1, 2, 3].map(() => cluster.worker()));
      const random = seededRandom(20);
      for (let fault = 0; fault < 20; fault++) {
        await web.flow(55);
        const at = Math.floor(random() * workers.length);
        const signal = ["SIGKILL", "SIGTERM", "SIGSTOP"][Math.floor(random() * 3)];
        if (signal === "SIGSTOP") {
          workers[at].child.kill(signal);
          await sleep(random() * 8000);
          workers[at].child.kill("SIGCONT");
        } else {
          await workers[at].end(signal);
          workers[at] = await cluster.worker([], random() < 0.5 ? workers[at].machine : undefined);
        }
      }
      await cluster.expectSameAs(web);
    });
  },
);
