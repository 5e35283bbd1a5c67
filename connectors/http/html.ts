import type { Refusal } from "../../schemas/reasons.ts";
import type { HttpResponse, RequestSpec, ResponseHead } from "./http.ts";

export const MAX_PAGE_BYTES = 16 * 1024 * 1024;

function mediaType({ headers }: ResponseHead): string {
  return (headers["content-type"] ?? "")
    .replace(/[;,].*/, "")
    .trim()
    .toLowerCase();
}

/** The request for a page. A response with no content type passes `check`, and goes to `untypedRefusal`. */
export const HTML: RequestSpec = {
  accept: "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1",
  maxBytes: MAX_PAGE_BYTES,
  check(head) {
    const type = mediaType(head);
    if (["", "text/html", "application/xhtml+xml"].includes(type)) return null;
    return { reason: "not-html", detail: type.slice(0, 100) };
  },
};

/** A seed refused as `not-html` with one of these details is fetched again as that kind. */
export const OTHER_KINDS = ["image", "feed"];

/** The type that object stores send for a file uploaded without one. */
const isOctets = (head: ResponseHead): boolean => mediaType(head).endsWith("/octet-stream");

/** Like `HTML.check`, but recognises images, feeds and sitemaps. An octet stream passes, as it may be an image. */
export function otherKindOf(head: ResponseHead): Refusal | null {
  if (isOctets(head)) return null;
  const refusal = HTML.check?.(head) ?? null;
  if (refusal?.detail.startsWith("image/")) return { ...refusal, detail: "image" };
  return refusal && /[/+]xml$|gzip$/.test(refusal.detail) ? { ...refusal, detail: "feed" } : refusal;
}

/** Refuses an octet stream, and a response that has no content type and does not start with a tag. */
export function untypedRefusal(response: HttpResponse): Refusal | null {
  if (isOctets(response)) return { reason: "not-html", detail: mediaType(response).slice(0, 100) };
  if (mediaType(response) || /^\s*</.test(response.body.toString("utf8", 0, 1024))) return null;
  return { reason: "not-html", detail: "no content type, and no markup" };
}
