import type { Infer } from "../avro.ts";
import { boolean, bytes, int, map, nullable, record, string, timestamp, withDefault, word } from "../avro.ts";

export const Page = record("Page", {
  site: string,
  url: string,
  status: int,
  fetchedAt: timestamp,
  /** An allow-list of response headers, by lower-case name. Never cookies. */
  headers: map(string),
  /** How the body is compressed: as it was received, or Brotli where it came plain. */
  compression: word(["gzip", "br", "deflate"]),
  /** Null when the body is too large for a record, and is in the blob store under `bodySha256`. */
  body: nullable(bytes),
  bodySha256: nullable(string),
  /** The request carried the user's own cookies or headers, so the page may not be public. */
  signedIn: withDefault(boolean, false),
  /** The body is the document after rendering in a browser, in UTF-8. */
  rendered: withDefault(boolean, false),
  /** An earlier version is stored, whose posts only a thread, an article, an opt-out or a 404 or 410 may replace. */
  revisit: withDefault(boolean, false),
  /** Imported from an archive, so the frontier is not told and its links are not followed. */
  imported: withDefault(boolean, false),
});
export type Page = Infer<typeof Page>;
