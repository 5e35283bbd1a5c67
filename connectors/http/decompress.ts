import type { Transform } from "node:stream";
import { constants, createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from "node:zlib";
import { messageOf } from "../../schemas/errors.ts";
import { type Content, type Encoding, FetchError, type RequestSpec } from "./http.ts";
import { tooLarge } from "./status.ts";

type Limit = Pick<RequestSpec, "maxBytes" | "truncate">;
type Coding = Encoding | "raw-deflate";

export const ACCEPT_ENCODING = "gzip, br";

const CODINGS = new Map<string, Encoding>([
  ["gzip", "gzip"],
  ["x-gzip", "gzip"],
  ["br", "br"],
  ["deflate", "deflate"],
]);
const UNSUPPORTED = /\b(zstd|compress|dcb|dcz)\b/;
const MAX_LAYERS = 3;
/** Each chunk is a trip to the thread pool, and most pages fit in one. */
const CHUNK_BYTES = 128 * 1024;

/** Undoes a `Content-Encoding`. Like browsers, it ignores words that name no compression, such as `utf-8`. */
export async function decompress(bytes: Buffer, contentEncoding: string, limit: Limit): Promise<Content> {
  const header = bytes.length > 0 ? contentEncoding.toLowerCase() : "";
  const layers = header.split(",").flatMap((name) => CODINGS.get(name.trim()) ?? []);
  if (UNSUPPORTED.test(header) || layers.length > MAX_LAYERS) {
    throw new FetchError({ reason: "bad-encoding", detail: `unsupported encoding ${header.slice(0, 100)}` });
  }
  let body = bytes;
  let standard = layers.length === 1 && !limit.truncate;
  for (const layer of layers.toReversed()) {
    const coding = layer === "deflate" && !hasZlibHeader(body) ? "raw-deflate" : layer;
    standard &&= coding === layer;
    body = await decode(coding, body, limit);
  }
  return { body, received: standard ? { bytes, encoding: layers[0] ?? null } : { bytes: body, encoding: null } };
}

/** Some servers send `deflate` without the zlib wrapper that the standard asks for. */
function hasZlibHeader(bytes: Buffer): boolean {
  return bytes.length >= 2 && (bytes.readUInt8(0) & 0x0f) === 8 && bytes.readUInt16BE(0) % 31 === 0;
}

function decoderOf(coding: Coding, mayBeCutShort: boolean): Transform {
  const flush = coding === "br" ? constants.BROTLI_OPERATION_FLUSH : constants.Z_SYNC_FLUSH;
  const create = {
    gzip: createGunzip,
    br: createBrotliDecompress,
    deflate: createInflate,
    "raw-deflate": createInflateRaw,
  }[coding];
  return create({ chunkSize: CHUNK_BYTES, ...(mayBeCutShort && { finishFlush: flush }) });
}

async function decode(coding: Coding, bytes: Buffer, { maxBytes, truncate = false }: Limit): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of decoderOf(coding, truncate && bytes.length >= maxBytes).end(bytes)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } catch (error) {
    throw new FetchError({ reason: "bad-encoding", detail: `${coding}: ${messageOf(error)}` });
  }
  if (size > maxBytes && !truncate) throw tooLarge(maxBytes, "once decompressed");
  return Buffer.concat(chunks, Math.min(size, maxBytes));
}
