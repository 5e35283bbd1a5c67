/** @module-tag slow */
import { expect, test } from "vitest";
import { scoresOf } from "../../bench/miner-scores.mjs";
import { needShared } from "../support/shared.ts";

const FLOORS = [
  [
    "web-forum-52",
    "",
    { whole: { posts: 0.98, author: 0.98, date: 0.98 }, heldOut: { posts: 0.98, author: 0.98, date: 0.98 } },
  ],
  [
    "web-forum-52",
    "engine,microdata,json-ld",
    { whole: { posts: 0.98, author: 0.98, date: 0.93 }, heldOut: { posts: 0.98 } },
  ],
  ["wcxb-forum", "", { whole: { text: 0.85 }, heldOut: { text: 0.815 } }],
  ["wcxb-forum", "engine", { whole: { text: 0.835 }, heldOut: { text: 0.785 } }],
  ["scrapinghub", "", { whole: { text: 0.97 }, heldOut: { text: 0.955 } }],
  [
    "wcxb-article",
    "",
    { whole: { text: 0.96, author: 0.84, date: 0.875 }, heldOut: { text: 0.955, author: 0.8, date: 0.9 } },
  ],
];

test.for(FLOORS)(
  "the scores on %s hold their floors, with these strategies left out: [%s]",
  { timeout: 600_000 },
  ([set, without, floors], context) => {
    needShared(context);
    const scores = scoresOf(set, without);
    for (const [part, figures] of Object.entries(floors)) {
      for (const [figure, floor] of Object.entries(figures))
        expect(scores[part][figure], `${part} ${figure}`).toBeGreaterThanOrEqual(floor);
    }
  },
);
