import { readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { getContent } from "../../connectors/blobs/blobs.ts";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { urlId } from "../../schemas/ids.ts";
import { startBenchWeb } from "../support/bench-web.ts";
import { threadPage } from "../support/forum.ts";
import { embeddedProject, serverProject } from "../support/gleaner.ts";
import { needShared, shared } from "../support/shared.ts";
import { reply, startSite } from "../support/site.ts";

const bucketOf = ({ env }) =>
  s3Blobs({ url: env.GLEANER_S3, prefix: env.GLEANER_PREFIX, credentials: inject("servers").s3Credentials });

/** A date such as "5 minutes ago" follows the time of the fetch, which differs between two crawls. */
const timeless = ({ posts, ...rest }, { posts: others }) => ({
  ...rest,
  posts: posts.map(({ date, ...post }, at) => ({
    ...post,
    date: Math.abs(Date.parse(date) - Date.parse(others[at]?.date)) <= 86_400_000 ? others[at].date : date,
  })),
});

test("real forum pages are each fetched once, and give the same rows embedded as on Kafka with S3", async (context) => {
  needShared(context);
  const web = await startBenchWeb({ hosts: 4, pages: 60 });
  const projects = [embeddedProject(), serverProject()];
  for (const project of projects) {
    const { sites } = await project.json("crawl", ...web.seeds, "--rate", "0");
    expect(sites).toMatchObject(Array(4).fill({ state: "complete", pages: 60 }));
    expect(await web.stats()).toMatchObject({ pages: 240, repeats: 0 });
  }
  const [embedded, onServers] = [await projects[0].dataset(), await projects[1].dataset()];
  expect(embedded.posts.length).toBeGreaterThan(1500);
  expect(timeless(onServers, embedded)).toEqual(embedded);
  expect(new Set([...embedded.posts, ...embedded.rejections].map(({ url }) => url)).size).toBeGreaterThanOrEqual(240);

  const [first] = onServers.posts;
  const bucket = bucketOf(projects[1]);
  const stored = JSON.parse(await bucket.get(`posts/${urlId(first.url)}.json`));
  bucket.close();
  expect(stored).toMatchObject({
    format: 1,
    url: first.url,
    posts: expect.arrayContaining([expect.objectContaining({ id: first.id })]),
  });
});

test("a site of real photos gives their hashes, duplicates and faces, with the originals in S3", async (context) => {
  needShared(context);
  const photos = readFileSync(shared("data/photos/reference.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const posts = photos.map((_, at) => ({
    id: at + 1,
    text: `Here is picture number ${at} of my long journey, as promised.`,
    images: [`/uploads/${at}`],
  }));
  const files = photos.map(({ file }, at) => [
    `/uploads/${at}`,
    reply(200, { "content-type": "application/octet-stream" }, readFileSync(shared(`data/photos/${file}`))),
  ]);
  const site = await startSite({ "/": threadPage("My pictures", posts), ...Object.fromEntries(files) });
  const project = serverProject();
  const [summary] = (await project.json("crawl", site.url(), "--rate", "0", "--host-concurrency", "8")).sites;
  const rows = await project.rows("images");
  const referenceOf = (sha256) => photos.find((photo) => photo.sha256 === sha256);

  expect(rows.map(({ sha256, width, height }) => [sha256, width, height])).toEqual(
    photos.map(({ sha256, width, height }) => [sha256, width, height]),
  );
  const exact = rows.filter(({ phash }, at) => phash === (photos[at].phashOnWhite ?? photos[at].phash));
  expect(exact.length / rows.length).toBeGreaterThanOrEqual(0.97);

  const duplicates = rows.filter(({ duplicateOf }) => duplicateOf);
  expect(duplicates.length).toBeGreaterThanOrEqual(14);
  for (const { sha256, duplicateOf, faces } of duplicates) {
    expect([referenceOf(duplicateOf).group, faces]).toEqual([referenceOf(sha256).group ?? "a group", null]);
  }
  const withFaces = rows.filter(
    ({ sha256, duplicateOf }) => !duplicateOf && referenceOf(sha256).faces?.some(({ score }) => score >= 0.7),
  );
  expect(withFaces.length).toBeGreaterThan(40);
  expect(withFaces.filter(({ faces }) => faces.length > 0).length / withFaces.length).toBeGreaterThanOrEqual(0.98);
  expect(summary).toMatchObject({
    images: photos.length,
    duplicates: duplicates.length,
    faces: rows.flatMap(({ faces }) => faces ?? []).length,
  });

  const bucket = bucketOf(project);
  expect((await getContent(bucket, photos[0].sha256)).length).toBe(photos[0].bytes);
  bucket.close();
});
