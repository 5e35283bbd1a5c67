import { brotliCompressSync, constants } from "node:zlib";
import type { Blobs } from "../connectors/blobs/blobs.ts";
import { putContent } from "../connectors/blobs/blobs.ts";
import type { HttpResponse } from "../connectors/http/http.ts";
import type { Request } from "../schemas/records/crawl.ts";
import type { Page } from "../schemas/records/pages.ts";

/** Leaves room for the URL and 64 KiB of headers in Kafka's default message of 1 MiB. */
const MAX_INLINE_BYTES = 900_000;

/** What a miner or a refresh may need. A header that could identify the user, such as a cookie, is never kept. */
const KEPT_HEADERS = [
  "content-type",
  "content-language",
  "date",
  "last-modified",
  "etag",
  "link",
  "x-robots-tag",
  "tdm-reservation",
  "tdm-policy",
  "content-signal",
];

/** Three times as fast as gzip's fastest level, and about as small. It costs less than a hand-off to a thread. */
const FAST = { chunkSize: 64 * 1024, params: { [constants.BROTLI_PARAM_QUALITY]: 0 } };

/** The record of a fetched page. A body that is too large for it is stored first. */
export async function pageOf(
  { site, url, render, revisit }: Pick<Request, "site" | "url" | "render" | "revisit">,
  response: HttpResponse,
  blobs: Blobs,
): Promise<Page> {
  const { status, fetchedAt, received, signedIn } = response;
  const compressed = received.encoding ? received.bytes : brotliCompressSync(response.body, FAST);
  const inline = compressed.length <= MAX_INLINE_BYTES;
  return {
    site,
    url,
    status,
    fetchedAt,
    headers: Object.fromEntries(Object.entries(response.headers).filter(([name]) => KEPT_HEADERS.includes(name))),
    compression: received.encoding ?? "br",
    body: inline ? compressed : null,
    bodySha256: inline ? null : await putContent(blobs, compressed),
    signedIn,
    rendered: render,
    revisit,
    imported: false,
  };
}
