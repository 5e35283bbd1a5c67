import { hash } from "node:crypto";
import { urlKey } from "./url.ts";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}

/** 128 bits, as hex, that depend on the parts alone. */
export function idOf(...parts: string[]): string {
  return sha256(parts.join("\0")).slice(0, 32);
}

/** Names a page or an image, however its URL is spelled. */
export function urlId(url: string): string {
  return idOf(urlKey(url));
}
