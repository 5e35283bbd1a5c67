import { expect, test } from "vitest";
import { picture, startForum } from "../support/forum.ts";
import { embeddedProject, fromRoot, launch } from "../support/gleaner.ts";
import { reply } from "../support/site.ts";
import { startCluster } from "./cluster.ts";

const faultyCrawl = ({ env }, ...args) =>
  launch(process.execPath, [fromRoot("test/cluster/faulty.mjs"), ...args], { env }).ended;

const twoForums = () => Promise.all([1, 2].map((at) => startForum({ threads: 6, host: `127.0.0.${at}` })));

test("running workers replay one site, then what was fetched since a time, and ask no site", async () => {
  const [first, second] = await twoForums();
  const cluster = startCluster();
  const { operator } = cluster;
  await cluster.seed([first.url(), second.url()]);
  const worker = await cluster.worker();
  await cluster.finished();
  const requests = first.log.length + second.log.length;
  const times = (await operator.rows("pages")).filter(({ site }) => site === second.site).map((row) => row.fetchedAt);
  const posts = ({ sites }) => sites.map((site) => site.posts);
  const mined = () => worker.metric('gleaner_records_out_total{processor="miner",topic="posts"}');

  const before = await mined();
  const { stdout, stderr } = await operator.run(
    "replay",
    "miner",
    "--site",
    first.url(),
    "--keywords",
    "kites",
    "--json",
  );
  expect([posts(JSON.parse(stdout)), (await mined()) - before]).toEqual([[6, 18], 6]);
  expect(stderr).toMatch(/Replaying miner: \d+ of 12 records/);

  const since = times.sort()[3];
  const later = times.filter((time) => time >= since).length;
  const flags = ["--site", second.site, "--since", since, "--keywords", "nothing"];
  expect(posts(await operator.json("replay", "miner", ...flags))).toEqual([6, 18 - 3 * later]);

  await worker.end("SIGKILL");
  expect(posts(await operator.json("replay", "miner", "--keywords", ""))).toEqual([18, 18]);
  expect(first.log.length + second.log.length).toBe(requests);
});

test("dead letters are listed with their errors, and replaying them brings their rows", async () => {
  const [first, second] = await twoForums();
  const { operator, seed } = startCluster();
  await seed([first.url(), second.url()]);
  expect((await faultyCrawl(operator, "throw", "/t/4")).code).toBe(0);
  const letter = ({ site, url }) => ({ processor: "miner", site, url: url("/t/4"), error: "a bug in the task" });
  expect(await operator.json("dead-letters")).toEqual([letter(first), letter(second)]);

  expect((await operator.json("replay", "dead-letters", "--site", first.site)).sites).toMatchObject([
    { posts: 18 },
    { posts: 15, rejections: { "dead-letter": 1 } },
  ]);
  expect(await operator.ok("dead-letters")).toMatch(/^processor.*\nminer +\S+127\.0\.0\.2\S+ +a bug in the task\n\n/);
  expect((await operator.json("replay", "dead-letters")).sites).toMatchObject([{ posts: 18 }, { posts: 18 }]);
  expect(await operator.json("dead-letters")).toEqual([]);

  expect((await operator.run("replay", "miner", "--site", "absent.test")).stderr).toMatch(/no site "absent.test"/);
  expect((await operator.run("replay", "dedup", "--since", "1h")).stderr).toMatch(/only be replayed whole/);
});

test.each([
  ["page", "miner", "/t/9", { posts: 33, images: 11 }],
  ["picture", "downloader", "/pictures/9.jpg", { posts: 36, images: 11 }],
])("a %s that crashes its process three times is a dead letter, and no other is", async (_, processor, path, left) => {
  const forum = await startForum({ threads: 12, pictures: 1 });
  const marked = Buffer.concat([await picture(9), Buffer.from("/pictures/9.jpg")]);
  forum.routes["/pictures/9.jpg"] = reply(200, { "content-type": "image/jpeg" }, marked);
  const project = embeddedProject({ GLEANER_WORKERS: "1" });
  await project.ok("seed", forum.url(), "--rate", "0", "--host-concurrency", "8");
  let crashes = 0;
  while (crashes < 10 && (await faultyCrawl(project, "crash", path)).signal) crashes++;
  // A crash can take the fetch's outcome with it. The page is then stored twice, and each copy has its three.
  expect([3, 6]).toContain(crashes);
  expect(await project.json("dead-letters")).toMatchObject([
    { processor, url: forum.url(path), error: expect.stringContaining("died 3 times") },
  ]);
  expect((await project.json("status")).sites).toMatchObject([left]);
});
