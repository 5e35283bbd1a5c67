// Exports generated posts in each format with the built command, and prints the time and the peak memory of each.
// Usage: node bench/export.mjs [POSTS] [CASE...]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createLogger } from "../dist/connectors/logger.js";
import { idOf, sha256 } from "../dist/schemas/ids.js";
import { withProject } from "../dist/topology/project.js";

const [count = 1_000_000, ...only] = process.argv.slice(2);
const [POSTS_PER_PAGE, PAGES_PER_THREAD, SITES, AUTHORS] = [20, 2, 10, 20_000];
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.log(JSON.stringify(process.resourceUsage())))`;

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

const folder = mkdtempSync(join(tmpdir(), "gleaner-bench-"));
const [data, out] = [join(folder, "data"), join(folder, "out")];
try {
  await withProject({ data }, "create", createLogger("warn", console.error), async ({ journal }) => {
    const pages = Math.ceil(count / POSTS_PER_PAGE);
    for (let from = 0; from < pages; from += 500) {
      await journal.append({
        posts: Array.from({ length: Math.min(500, pages - from) }, (_, at) => pageNumbered(from + at)),
      });
    }
  });
  console.log(
    `${count} posts\n${["case", "wall s", "CPU s", "peak MB", "file MB"].map((word) => word.padStart(11)).join("")}`,
  );
  for (const [name, args] of Object.entries(CASES).filter(([name]) => only.length === 0 || only.includes(name))) {
    const began = performance.now();
    const run = spawnSync(process.execPath, [
      "--import",
      REPORT_USAGE,
      MAIN,
      "export",
      ...args,
      "--data",
      data,
      "--out",
      out,
    ]);
    if (run.status !== 0) throw new Error(run.stderr);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(run.stdout);
    const figures = [
      (performance.now() - began) / 1000,
      (userCPUTime + systemCPUTime) / 1e6,
      maxRSS / 1000,
      statSync(out).size / 1e6,
    ];
    console.log([name, ...figures.map((figure) => figure.toFixed(1))].map((cell) => cell.padStart(11)).join(""));
    rmSync(out);
  }
} finally {
  rmSync(folder, { recursive: true });
}
