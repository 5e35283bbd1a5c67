import { decompress } from "../../connectors/http/decompress.ts";
import { HTML, untypedRefusal } from "../../connectors/http/html.ts";
import { type Content, FetchError, type HttpResponse } from "../../connectors/http/http.ts";
import { SIGNED_IN_FIELD } from "../../dataset/export/formats/warc.ts";
import { cleanUrl, MAX_URL_LENGTH } from "../../schemas/url.ts";
import { endOfHead, headersOf, type WarcRecord } from "./warc-reader.ts";

/** Why an archived response gives no page. */
export type Skip = "not-http" | "not-ok" | "not-html" | "truncated" | "too-large" | "bad-record" | "bad-encoding";

/** The HTTP response in a record. Null for records that hold none, such as requests. */
export async function responseIn({
  fields,
  block,
}: WarcRecord): Promise<{ url: string; answer: HttpResponse } | Skip | null> {
  const type = fields["warc-type"]?.toLowerCase();
  // WARC 1.0 put the address in angle brackets, and wget still does.
  const url = cleanUrl(fields["warc-target-uri"]?.replace(/^<|>$/g, "") ?? "");
  if (type !== "response" && !(type === "resource" && url)) return null;
  if (!url || url.length > MAX_URL_LENGTH) return "not-http";
  if (!block) return "too-large";
  const fetchedAt = Date.parse(fields["warc-date"] ?? "");
  const message = type === "response" ? httpMessage(block) : { status: 200, headers: typeOf(fields), body: block };
  if (!message || Number.isNaN(fetchedAt)) return "bad-record";
  const head = { status: message.status, headers: message.headers, fetchedAt };
  if (head.status < 200 || head.status > 203) return "not-ok";
  if (HTML.check?.(head)) return "not-html";
  // A truncated page's last post would look complete.
  if (fields["warc-truncated"] || fields["warc-segment-number"]) return "truncated";
  const isChunked = /chunked/i.test(head.headers["transfer-encoding"] ?? "");
  const body = isChunked ? joinChunks(message.body) : message.body;
  const content = body ? await contentOf(body, head.headers["content-encoding"] ?? "") : "truncated";
  if (typeof content === "string") return content;
  const answer = { ...head, ...content, signedIn: fields[SIGNED_IN_FIELD.toLowerCase()] === "true" };
  return untypedRefusal(answer) ? "not-html" : { url, answer };
}

function typeOf(fields: WarcRecord["fields"]): Record<string, string> {
  return { "content-type": fields["content-type"] ?? "" };
}

function httpMessage(block: Buffer): { status: number; headers: Record<string, string>; body: Buffer } | null {
  const end = endOfHead(block);
  const head = block.toString("latin1", 0, Math.max(0, end));
  const status = /^HTTP\/[\d.]+ +(\d{3})/i.exec(head)?.[1];
  return status ? { status: Number(status), headers: headersOf(head), body: block.subarray(end) } : null;
}

/** Null if the body is cut short. Some archivers join the chunks but keep the header, so an unchunked body passes. */
function joinChunks(body: Buffer): Buffer | null {
  const chunks = [];
  for (let at = 0; ; ) {
    const [line, size] =
      /^(?:\r?\n)?([\da-f]{1,8})[ \t]*(?:;.*)?\r?\n/i.exec(body.toString("latin1", at, at + 256)) ?? [];
    if (!line || !size) return at === 0 ? body : null;
    const length = Number.parseInt(size, 16);
    if (length === 0) return Buffer.concat(chunks);
    at += line.length + length;
    chunks.push(body.subarray(at - length, at));
  }
}

/** Some archivers decompress a body but keep its `Content-Encoding`, so markup is taken as it is. */
async function contentOf(body: Buffer, encoding: string): Promise<Content | Skip> {
  const isMarkup = /^\s*</.test(body.toString("utf8", 0, 1024));
  try {
    return await decompress(body, isMarkup ? "" : encoding, HTML);
  } catch (error) {
    if (error instanceof FetchError) return error.reason === "too-large" ? "too-large" : "bad-encoding";
    throw error;
  }
}
