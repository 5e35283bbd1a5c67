// Not built on warcio 2.4, which writes a line break in a header value as it is, and Latin-1 header values as UTF-8.
import { createHash, randomUUID } from "node:crypto";
import { STATUS_CODES } from "node:http";
import manifest from "../../../package.json" with { type: "json" };
import type { OpenedPage } from "../../rows/pages.ts";

/** A custom WARC field, so that a page fetched while signed in stays private after an import. */
export const SIGNED_IN_FIELD = "Gleaner-Signed-In";

type Headers = Record<string, string>;

/** WARC 1.1. Each chunk is one record, so that it can be a gzip member. */
export async function* warcRecords(pages: AsyncIterable<OpenedPage>): AsyncGenerator<Buffer> {
  const about = lines({ software: `gleaner/${manifest.version}`, format: "WARC File Format 1.1" });
  yield record("warcinfo", Date.now(), { "Content-Type": "application/warc-fields" }, Buffer.from(about));
  for await (const { page, bytes } of pages) {
    const { url, status, headers, fetchedAt, signedIn } = page;
    const statusLine = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "Unknown"}\r\n`;
    const head = `${statusLine}${lines({ ...headers, "content-length": String(bytes.length) })}\r\n`;
    const fields = {
      "WARC-Target-URI": url,
      "Content-Type": "application/http;msgtype=response",
      "WARC-Payload-Digest": digest(bytes),
      ...(signedIn && { [SIGNED_IN_FIELD]: "true" }),
    };
    yield record("response", fetchedAt, fields, Buffer.concat([Buffer.from(head, "latin1"), bytes]));
  }
}

function record(type: string, time: number, fields: Headers, block: Buffer): Buffer {
  const head = lines({
    "WARC-Type": type,
    "WARC-Record-ID": `<urn:uuid:${randomUUID()}>`,
    "WARC-Date": new Date(time).toISOString(),
    ...fields,
    "WARC-Block-Digest": digest(block),
    "Content-Length": String(block.length),
  });
  return Buffer.concat([Buffer.from(`WARC/1.1\r\n${head}\r\n`), block, Buffer.from("\r\n\r\n")]);
}

function lines(headers: Headers): string {
  return Object.entries(headers)
    .map(([name, value]) => `${name}: ${value.replace(/[\r\n]+/g, " ")}\r\n`)
    .join("");
}

/** SHA-1 in base 32, which is what the indexes of web archives compare. */
function digest(bytes: Buffer): string {
  const digits = BigInt(`0x${createHash("sha1").update(bytes).digest("hex")}`).toString(32);
  const letter = (digit: string): string => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".charAt(Number.parseInt(digit, 32));
  return `sha1:${digits.padStart(32, "0").replace(/./g, letter)}`;
}
