import { array, type Infer, long, nullable, record, string, timestamp, word } from "../avro.ts";
import { REASON_NAMES } from "../reasons.ts";

/** A site has nothing left to fetch or mine, so all its records are in `posts` and `images`. */
export const SiteEnding = record("SiteEnding", {
  site: string,
  state: word(["complete", "limited", "blocked", "unreachable"]),
  /** The settings that stopped a limited site. */
  limits: array(string),
  /** Why it is blocked or unreachable. */
  reason: nullable(word(REASON_NAMES)),
  detail: nullable(string),
  pages: long,
  posts: long,
  images: long,
  at: timestamp,
  /** The offset of the site's last record in `crawl-events`. With `site` and `state`, it identifies duplicates. */
  sequence: long,
});
export type SiteEnding = Infer<typeof SiteEnding>;
