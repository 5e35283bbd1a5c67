// Exports generated posts in each format with the built command, and prints the time and the peak memory of each.
// Usage: node bench/export.mjs [--posts 1000000] [--keep FOLDER] [CASE...]
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createLogger } from "../dist/connectors/logger.js";
import { withProject } from "../dist/project/open.js";
import { idOf, sha256 } from "../dist/schemas/ids.js";
import { GLEANER, inScratch, machine, measure, rounded } from "./support/measure.mjs";

const { values, positionals: only } = parseArgs({
  options: { posts: { type: "string", default: "1000000" }, keep: { type: "string" } },
  allowPositionals: true,
});
const [POSTS_PER_PAGE, PAGES_PER_THREAD, SITES, AUTHORS] = [20, 2, 10, 20_000];

/** The first case also folds the catalog from the log, which after a real crawl has already been done. */
const CASES = {
  "jsonl-cold": ["posts", "--format", "jsonl"],
  jsonl: ["posts", "--format", "jsonl"],
  csv: ["posts", "--format", "csv"],
  parquet: ["posts", "--format", "parquet"],
  markdown: ["threads", "--format", "markdown"],
  chunks: ["chunks", "--format", "jsonl"],
  share: ["posts", "--format", "jsonl", "--share"],
};

let state = 1;
const random = () => {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 8) / 2 ** 24;
};
const below = (limit) => Math.floor(random() * limit);
const WORDS = Array.from({ length: 5000 }, (_, rank) =>
  Array.from({ length: 2 + below(2 + Math.log2(rank + 1) / 2) }, () => "etaoinshrdlucmfwyp"[below(18)]).join(""),
);
const sentence = () =>
  `${Array.from({ length: 4 + below(16) }, () => WORDS[Math.floor(5000 ** random()) - 1]).join(" ")}.`;

function pageNumbered(number) {
  const thread = Math.floor(number / PAGES_PER_THREAD);
  const site = `forum${thread % SITES}.example`;
  const url = `https://${site}/threads/${thread}/page-${(number % PAGES_PER_THREAD) + 1}`;
  const posts = Array.from({ length: POSTS_PER_PAGE }, (_, at) => {
    const [text, author] = [Array.from({ length: 1 + below(12) }, sentence).join(" "), `member${below(AUTHORS)}`];
    const date = new Date(1.5e12 + below(2e8) * 1000).toISOString();
    const images =
      below(10) === 0 ? [{ url: `https://${site}/files/${number}-${at}.jpg`, alt: null, caption: null }] : [];
    return {
      ...{ id: idOf(url, String(at)), position: at + 1, text, quotes: [], contentHash: sha256(text) },
      ...{ author, authorUrl: `https://${site}/members/${author}/`, date, dateText: date.slice(0, 10) },
      ...{ permalink: `${url}#post-${at}`, keywords: [], images, media: [], foundBy: "engine" },
    };
  });
  return { site, url, threadId: idOf(String(thread)), title: sentence(), posts, fetchedAt: 1.7e12, generation: 0 };
}

function writeProject(data, pages) {
  return withProject({ data }, "create", createLogger("warn", console.error), async ({ topics }) => {
    for (let from = 0; from < pages; from += 500) {
      await topics.append({
        posts: Array.from({ length: Math.min(500, pages - from) }, (_, at) => pageNumbered(from + at)),
      });
    }
  });
}

await inScratch(async (scratch) => {
  const [data, out] = [values.keep ?? join(scratch, "data"), join(scratch, "out")];
  if (!existsSync(data)) await writeProject(data, Math.ceil(values.posts / POSTS_PER_PAGE));
  const figures = {};
  for (const [name, args] of Object.entries(CASES).filter(([name]) => only.length === 0 || only.includes(name))) {
    if (name === "jsonl-cold") rmSync(join(data, "views"), { recursive: true, force: true });
    const run = await measure([...GLEANER, "export", ...args, "--data", data, "--out", out]);
    figures[name] = {
      ...{ "wall s": rounded(run.seconds), "CPU s": rounded(run.cpuSeconds), "peak MB": run.megabytes },
      "file MB": Math.round(statSync(out).size / 1e6),
    };
    rmSync(out);
  }
  console.log(machine());
  console.table(figures);
});
