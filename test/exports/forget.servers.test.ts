import { expect, inject, onTestFinished, test } from "vitest";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { KafkaLog } from "../../connectors/log/kafka/kafka-log.ts";
import { contentKey } from "../../schemas/blob-keys.ts";
import { sha256, urlId } from "../../schemas/ids.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { readAll } from "../log/contract.ts";
import { PATIENTLY, serverProject } from "../support/gleaner.ts";
import { CRAWL_FLAGS, filesHolding, startClub } from "./club.ts";

test("on Kafka a site's bytes leave the broker's files while workers run, and no other record moves", async () => {
  const { kafka, s3, s3Credentials } = inject("servers");
  const [gone, kept, project] = [await startClub(), await startClub("127.0.0.2"), serverProject()];
  const prefix = project.env.GLEANER_PREFIX;
  const secret = `Ouagadougou${prefix}`;
  gone.routes["/t/3"] = gone.routes["/t/3"].replace("last winter", `in ${secret}`);
  kept.routes["/"] = kept.routes["/"].replace("/own.jpg", "/both.jpg");
  await project.ok("crawl", gone.url(), kept.url(), ...CRAWL_FLAGS);
  const log = new KafkaLog([kafka]);
  const blobs = s3Blobs({ url: s3, prefix, credentials: s3Credentials });
  onTestFinished(() => Promise.all([log.close(), blobs.close()]));
  const recordsOf = async (site, topics) =>
    (await Promise.all(topics.map((topic) => readAll(log, `${prefix}.${topic}`))))
      .flat()
      .filter(({ text }) => text.includes(site));
  const keptRecords = await recordsOf(kept.site, ["crawl-events", "pages", "posts"]);
  const posts = (await project.rows("posts")).filter(({ site }) => site === kept.site);
  const keys = [contentKey(sha256(gone.files["/own.jpg"])), `posts/${urlId(gone.url("/t/3"))}.json`];
  const onDisk = () => filesHolding(`${inject("stackFolder")}/kafka/data`, secret, prefix);
  for (const key of keys) expect(await blobs.get(key)).not.toBeNull();
  expect(onDisk()).not.toEqual([]);
  const worker = project.start("run", "--metrics-port", "0");
  await expect.poll(() => log.members([`${prefix}.miner`]), PATIENTLY).toEqual([1]);

  expect(await project.json("forget", "--site", gone.site)).toMatchObject({ pages: 4, posts: 8 });
  const erasable = TOPIC_NAMES.filter((topic) => !/^(settings|seeds)$|requests$/.test(topic));
  expect(await recordsOf(gone.site, erasable)).toEqual([]);
  await expect.poll(onDisk, { ...PATIENTLY, interval: 500 }).toEqual([]);
  for (const key of keys) expect(await blobs.get(key)).toBeNull();
  expect(await recordsOf(kept.site, ["crawl-events", "pages", "posts"])).toEqual(expect.arrayContaining(keptRecords));
  expect(filesHolding(project.data, secret)).toEqual([]);

  await project.ok("replay", "miner");
  expect(await project.rows("posts")).toEqual(posts);
  expect((await project.json("status")).sites).toMatchObject([{ site: kept.site, state: "complete", pages: 4 }]);
  expect(worker.child.exitCode).toBeNull();
});
