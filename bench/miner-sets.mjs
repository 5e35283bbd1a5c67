// The labelled pages that the miner is measured on, and the split that keeps a third of their sites out of all tuning.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { jsonLines } from "./support/measure.mjs";

export const SHARED = fileURLToPath(new URL("../../shared/", import.meta.url));

export const SETS = {
  "web-forum-52": "forums",
  "wcxb-forum": "forums",
  scrapinghub: "articles",
  "wcxb-article": "articles",
};

export function casesOf(set) {
  return jsonLines(gunzipSync(readFileSync(`${SHARED}data/${SETS[set]}/${set}/cases.jsonl.gz`)).toString());
}

export function hostNumber(url) {
  return Number.parseInt(hash("sha256", new URL(url).hostname.replace(/^www\./, ""), "hex").slice(0, 8), 16);
}

export const isHeldOut = ({ url }) => hostNumber(url) % 3 === 0;
