#!/usr/bin/env node
// Scores `gleaner mine --jsonl` on the labelled sets: the sites held out of all tuning, and the whole.
//
//   npm run build && node bench/miner-scores.mjs
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { casesOf, isHeldOut, SETS, SHARED } from "./miner-sets.mjs";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
/** The sets do not say when their pages were fetched. A fixed time keeps the scores from drifting with the clock. */
const FETCHED_AT = "2026-04-01T00:00:00Z";

const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const node = (args, input) => execFileSync(process.execPath, args, { input, maxBuffer: 2 ** 30 });

export function scoresOf(set, without = "") {
  const cases = casesOf(set);
  const folder = mkdtempSync(join(tmpdir(), "gleaner-scores-"));
  const [gold, predictions] = [join(folder, "cases.gz"), join(folder, "predictions")];
  const score = (some) => {
    writeFileSync(gold, gzipSync(lines(some), { level: 1 }));
    const { text, posts, author, dateIso } = JSON.parse(node([`${SHARED}tools/score-posts.mjs`, gold, predictions]));
    return {
      text: text.f1,
      posts: set === "web-forum-52" ? posts.f1 : undefined,
      author: author?.accuracy,
      date: dateIso?.accuracy,
    };
  };
  try {
    const pages = cases.map(({ id, url, html }) => ({ id, url, html, fetchedAt: FETCHED_AT }));
    writeFileSync(predictions, node([MAIN, "mine", "--jsonl", `--without=${without}`], lines(pages)));
    return { heldOut: score(cases.filter(isHeldOut)), whole: score(cases) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const rows = Object.entries(SETS).flatMap(([set, kind]) =>
    (kind === "forums" ? ["", "engine", "engine,microdata,json-ld"] : [""]).flatMap((without) =>
      Object.entries(scoresOf(set, without)).map(([part, scores]) => ({ set, without, part, ...scores })),
    ),
  );
  console.table(rows);
}
