import { UserError } from "../schemas/errors.ts";
import { wholeNumber } from "../schemas/settings/define.ts";
import { readFlag, readSite, readSpan } from "./filters.ts";
import type { Query } from "./search.ts";

const MOST_RESULTS = 1000;

/** A search as the user gave it. */
export function readQuery(text: string, { site, limit, ...flags }: Record<string, unknown>): Query {
  if (!text.trim()) throw new UserError("There is nothing to search for. Give some words.");
  const filter = { site: typeof site === "string" ? readSite(site) : undefined, ...readSpan(flags) };
  return { text, filter, limit: readFlag("limit", wholeNumber(1, MOST_RESULTS), limit) };
}
