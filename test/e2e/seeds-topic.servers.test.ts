import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { launch, PATIENTLY, serverProject } from "../support/gleaner.ts";

/** `gleaner run` with its metrics, and a way to produce to its seeds topic as an outsider would. */
async function running(...flags) {
  const project = serverProject();
  const worker = project.start("run", "--rate", "0", "--metrics-port", "0", ...flags);
  await expect.poll(() => worker.output.stderr, PATIENTLY).toContain("/metrics");
  const [url] = /http:\/\/127\.0\.0\.1:\d+\/metrics/.exec(worker.output.stderr);
  const { GLEANER_KAFKA, GLEANER_PREFIX } = project.env;
  return {
    ...project,
    worker,
    metrics: async () => (await fetch(url)).text(),
    async produce(lines, ...options) {
      const args = ["-P", "-b", GLEANER_KAFKA, "-t", `${GLEANER_PREFIX}.seeds`, ...options];
      expect((await launch("kcat", args, { input: `${lines.join("\n")}\n` }).ended).code).toBe(0);
    },
  };
}

const settled = async (project) => {
  const { sites, processors } = await project.json("status");
  return processors.every(({ lag }) => lag === 0) ? sites : null;
};

test("a bare URL from kcat is crawled, /metrics shows it, and a seed grants no access to a private address", async () => {
  const [allowed, other] = [
    await startForum({ threads: 5, pictures: 1 }),
    await startForum({ threads: 1, host: "127.0.0.2" }),
  ];
  const project = await running("--allow-host", "127.0.0.1");
  await project.produce([allowed.url(), other.url()]);
  await expect
    .poll(() => settled(project), PATIENTLY)
    .toMatchObject([
      { site: allowed.site, state: "complete", pages: 5, posts: 15, images: 5 },
      { site: other.site, state: "blocked", trouble: { reason: "private-address" } },
    ]);
  expect(other.log).toEqual([]);

  await expect
    .poll(project.metrics, PATIENTLY)
    .toContain('gleaner_lag_records{processor="s3-sink",topic="detections"} 0');
  const lines = (await project.metrics()).split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      'gleaner_records_in_total{processor="intake",topic="seeds"} 2',
      'gleaner_records_out_total{processor="fetcher",topic="pages"} 5',
      'gleaner_rejections_total{processor="fetcher",reason="not-found"} 1',
      'gleaner_errors_total{processor="miner",kind="dead-letter"} 0',
      'gleaner_back_pressure{topic="page-requests"} 0',
    ]),
  );
  for (const { name } of (await project.json("status")).processors) {
    for (const series of ["processing_seconds_count", "batch_records_count"]) {
      expect(lines).toContainEqual(expect.stringMatching(`^gleaner_${series}{processor="${name}"} [1-9]`));
    }
  }

  project.worker.child.kill("SIGTERM");
  expect((await project.worker.ended).code).toBe(0);
});

test("seeds come as JSON, keyed, in a transaction and in every compression, and bad ones stop nothing", async () => {
  const site = await startForum({ threads: 7 });
  const project = await running("--allow-host", site.site);
  await project.produce(["not a url", '{"url": ']);
  // Padding, because a producer sends a batch plain when compressing does not shrink it.
  const seed = (thread) => JSON.stringify({ url: site.url(`/t/${thread}`), depth: 0, note: "padding ".repeat(200) });
  for (const [at, codec] of ["gzip", "snappy", "lz4", "zstd"].entries())
    await project.produce([seed(at + 1)], "-z", codec);
  await project.produce([seed(5)], "-k", "any key", "-X", `transactional.id=${project.env.GLEANER_PREFIX}`);

  await expect.poll(() => settled(project), PATIENTLY).toMatchObject([{ pages: 5, limits: ["depth"] }]);
  expect(await project.rows("rejections")).toMatchObject([
    { url: "not a url", reason: "bad-seed" },
    { reason: "dead-letter", detail: expect.stringMatching(/^intake: .*JSON/) },
  ]);
});
