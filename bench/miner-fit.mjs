#!/usr/bin/env node
// Fits the article model, extraction/article/model.json, on the sites that are not held out.
//
//   npm run build && node bench/miner-fit.mjs PYTHON && npm run build
//
// PYTHON needs lightgbm and numpy. It prints the text F1 of five-fold cross-validation by site.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { blocksOf } from "../dist/extraction/article/blocks.js";
import { featuresOf } from "../dist/extraction/article/classifier.js";
import { titleOf, wordsOf } from "../dist/extraction/fields/title.js";
import { ParsedPage } from "../dist/extraction/page.js";
import { casesOf, hostNumber, isHeldOut } from "./miner-sets.mjs";

const SHINGLE = 4;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const shingles = (words) => words.map((_, at) => words.slice(at, at + SHINGLE).join(" "));

/** A block is main text if most of its words are in four-word shingles that the labelled text also has. */
function labelsOf(blocks, text) {
  const wanted = new Set(shingles(wordsOf(text)));
  const lines = new Set(text.split("\n").map((line) => wordsOf(line).join(" ")));
  const words = blocks.map((block) => wordsOf(block.text));
  const covered = new Uint8Array(words.flat().length);
  for (const [at, shingle] of shingles(words.flat()).entries())
    if (wanted.has(shingle)) covered.fill(1, at, at + SHINGLE);
  let end = 0;
  const labels = words.map(({ length }) => {
    end += length;
    return covered.subarray(end - length, end).reduce((a, b) => a + b, 0) > length * 0.6;
  });
  return labels.map((label, at) =>
    Number(label || (lines.has(words[at].join(" ")) && (labels[at - 1] || labels[at + 1]) === true)),
  );
}

const pages = ["scrapinghub", "wcxb-article"]
  .flatMap(casesOf)
  .filter((page) => !isHeldOut(page))
  .map(({ url, html, posts }) => {
    const page = new ParsedPage({ url, html, fetchedAt: 0 });
    const blocks = blocksOf(page.tree, new Uint8Array(page.tree.nodes.length));
    const rows = featuresOf(page.tree, blocks, titleOf(page).node);
    return {
      rows,
      chars: blocks.map(({ chars }) => chars),
      labels: labelsOf(blocks, posts[0].text),
      fold: hostNumber(url) % 5,
    };
  });

const forest = execFileSync(process.argv[2] ?? "python3", [here("miner-fit.py")], {
  input: JSON.stringify(pages),
  stdio: ["pipe", "pipe", "inherit"],
});
writeFileSync(here("../extraction/article/model.json"), forest);
