import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { obtainFaceModel } from "../../processors/detector/model.ts";
import { detect } from "../../processors/detector/task.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { photoBytes } from "../images/photos.ts";
import { embeddedProject } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { needShared, shared } from "../support/shared.ts";
import { reply } from "../support/site.ts";
import { CRAWL_FLAGS, filesHolding, filesUnder, startClub } from "./club.ts";

test("a shared export holds no name, address, id or key, and its hashes are the project's own every time", async () => {
  const club = await startClub();
  const [project, other] = [embeddedProject({ GLEANER_MODELS: scratch() }), embeddedProject()];
  await Promise.all([
    project.ok("crawl", club.url(), ...CRAWL_FLAGS),
    other.ok("crawl", club.url(), "--no-images", ...CRAWL_FLAGS),
  ]);
  const [plain, posts] = [await project.rows("posts"), await project.rows("posts", "--share")];
  const hashOf = (name) => posts[plain.findIndex(({ author }) => author === name)].author;
  expect(posts.map(({ text }) => text)).toContain(
    `Thanks ${hashOf("Marigold")} and @${hashOf("quill")}. Write to [email] or call [phone].`,
  );
  expect(await project.rows("posts", "--share")).toEqual(posts);
  expect(JSON.stringify(await other.rows("posts", "--share"))).not.toContain(hashOf("quill"));

  const made = [["threads", "--format", "markdown"], ["chunks", "--format", "csv"], ["posts"], ["rejections"]];
  await Promise.all(made.map((args) => project.ok("export", ...args, "--share", "--out", `out/${args[0]}/`)));
  const [key] = /[0-9a-f]{64}/.exec(await settingsTopic(project));
  const ids = plain.flatMap(({ id, threadId, contentHash }) => [id, threadId, contentHash]);
  for (const secret of ["Marigold", "tobias", "quill", "127.0.0.1", "555-0132", key, ...ids]) {
    expect(filesHolding(join(project.folder, "out"), secret)).toEqual([]);
  }
  expect(filesHolding(join(project.folder, "out"), "does not guarantee anonymity")).toHaveLength(4);
  expect(await project.run("export", "images", "--share"), "with no face model").toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("unexamined 7"),
  });
});

async function settingsTopic({ data }) {
  const log = new (await import("better-sqlite3")).default(join(data, "log.db"));
  const last = log.prepare("SELECT value FROM records WHERE key = 'settings' ORDER BY offset DESC").pluck().get();
  log.close();
  return last.toString("latin1");
}

test("faces are blurred and EXIF goes, also in a duplicate, on its side, and where settings hid the face", async (context) => {
  needShared(context);
  const [club, project] = [await startClub(), embeddedProject()];
  const photo = () => sharp(photoBytes("skimage/astronaut.png"));
  const exif = { IFD0: { Artist: "Marigold Underhill" } };
  club.routes["/first.jpg"] = reply(
    200,
    {},
    await photo().rotate(270).withMetadata({ orientation: 6 }).withExifMerge(exif).jpeg().toBuffer(),
  );
  club.routes["/smaller.jpg"] = reply(200, {}, await photo().resize(400).withExif(exif).jpeg().toBuffer());
  await project.ok("crawl", club.url(), "--min-face-side", "400", ...CRAWL_FLAGS);
  const stored = (await project.rows("images")).filter(({ width }) => width >= 400);
  expect(stored.map(({ faces }) => faces).sort()).toEqual([null, []].sort());

  const model = await obtainFaceModel({ folder: shared("models"), cache: scratch(), env: {} });
  const facesIn = async (...flags) => {
    const out = join(scratch(), "out");
    await project.ok("export", "images", "--format", "imagefolder", "--keep-duplicates", "--out", out, ...flags);
    const files = filesUnder(join(out, "images")).map((file) => readFileSync(file));
    const all = await Promise.all(files.map(async (bytes) => ({ bytes, ...(await sharp(bytes).metadata()) })));
    const images = all.filter(({ width }) => width >= 400);
    const found = await detect({ images, model, device: "cpu", rules: DEFAULT_SETTINGS });
    return { faces: found.map(({ length }) => length), named: filesHolding(out, "Underhill").length > 0 };
  };
  expect(await facesIn()).toEqual({ faces: [1, 1], named: true });
  expect(await facesIn("--share")).toEqual({ faces: [0, 0], named: false });
});
