import { EMBEDDING_REASONS } from "./embedding.ts";
import { FETCHING_REASONS } from "./fetching.ts";
import { IMAGE_REASONS } from "./images.ts";
import { MINING_REASONS } from "./mining.ts";

/** Every reason for leaving something out. The same word appears in the metrics, the exports and the docs. */
export const REASONS = {
  ...FETCHING_REASONS,
  ...MINING_REASONS,
  ...EMBEDDING_REASONS,
  ...IMAGE_REASONS,
  forgotten: "The URL was erased by `gleaner forget`, so it is not fetched again",
  "dead-letter": "A processor failed on the record; the detail is its error",
} as const;

export type Reason = keyof typeof REASONS;

export const REASON_NAMES = Object.keys(REASONS) as Reason[];

/** Something is left out on purpose. */
export interface Refusal {
  reason: Reason;
  detail: string;
}
