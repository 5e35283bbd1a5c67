import { isUtf8 } from "node:buffer";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffEncoding from "html-encoding-sniffer";
import type { Page } from "../../schemas/records/pages.ts";

export function decompress(body: Uint8Array, compression: Page["compression"]): Buffer {
  const options = { chunkSize: 256 * 1024 };
  if (compression === "br") return brotliDecompressSync(body, options);
  return unzipSync(body, options);
}

/** Encoding precedence: byte order mark, header, `<meta>`, then UTF-8 if the bytes are valid, else windows-1252. */
export function decodeHtml(bytes: Uint8Array, contentType = ""): string {
  const encoding = sniffEncoding(bytes, {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([^\s;"']+)/i.exec(contentType)?.[1],
    defaultEncoding: isUtf8(bytes) ? "UTF-8" : "windows-1252",
  });
  return legacyHookDecode(bytes, encoding);
}
