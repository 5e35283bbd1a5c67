// Conditional GET: the validators to keep from a response, and the headers that send them back on a refresh.
import { crc32 } from "node:zlib";
import type { HttpResponse } from "../connectors/http/http.ts";
import { optOutsIn } from "../connectors/http/opt-outs.ts";
import type { Request, Version } from "../schemas/records/crawl.ts";
import { KINDS } from "./request-kinds.ts";

/** A validator is sent back in a header, so one that is not valid there is dropped. */
const sendable = (value = ""): string | null => (/^[ -~]{1,200}$/.test(value) ? value : null);

export function versionOf({ kind, render }: Request, { headers, body }: HttpResponse): Version | null {
  if (render || !KINDS[kind].conditional) return null;
  const optOuts = [...optOutsIn(Object.entries(headers), []).keys()];
  // A change within the second of the last one would leave Last-Modified as it is.
  const isSettled = headers["last-modified"] !== headers.date;
  return {
    etag: sendable(headers.etag),
    lastModified: isSettled ? sendable(headers["last-modified"]) : null,
    digest: [body.length, crc32(body), ...optOuts].join("-"),
  };
}

export function conditionalHeaders({ version }: Request): Record<string, string> {
  // Some servers answer 304 when either holds, and the tag is the more exact.
  if (version?.etag) return { "if-none-match": version.etag };
  return version?.lastModified ? { "if-modified-since": version.lastModified } : {};
}
