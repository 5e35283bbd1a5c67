import type { Refusal } from "../../schemas/reasons.ts";
import type { HttpResponse, RequestSpec, ResponseHead } from "./http.ts";

export const MAX_PAGE_BYTES = 16 * 1024 * 1024;

function mediaType({ headers }: ResponseHead): string {
  return (headers["content-type"] ?? "")
    .replace(/[;,].*/, "")
    .trim()
    .toLowerCase();
}

/** What to ask of a page. An answer that names no type passes here, and is judged by `untypedRefusal`. */
export const HTML: RequestSpec = {
  accept: "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1",
  maxBytes: MAX_PAGE_BYTES,
  check(head) {
    const type = mediaType(head);
    if (["", "text/html", "application/xhtml+xml"].includes(type)) return null;
    return { reason: "not-html", detail: type.slice(0, 100) };
  },
};

/** The details of a `not-html` refusal that mean that a seed is to be fetched as something else. */
export const OTHER_KINDS = ["image", "feed"];

/** What object stores answer for a file that was uploaded with no type. */
const isOctets = (head: ResponseHead): boolean => mediaType(head).endsWith("/octet-stream");

/** Like the check of `HTML`, but knows an image, and a feed or a sitemap. Plain bytes pass, as they may be an image. */
export function otherKindOf(head: ResponseHead): Refusal | null {
  if (isOctets(head)) return null;
  const refusal = HTML.check?.(head) ?? null;
  if (refusal?.detail.startsWith("image/")) return { ...refusal, detail: "image" };
  return refusal && /[/+]xml$|gzip$/.test(refusal.detail) ? { ...refusal, detail: "feed" } : refusal;
}

/** Refuses plain bytes, and an answer that names no type and does not start with a tag. */
export function untypedRefusal(response: HttpResponse): Refusal | null {
  if (isOctets(response)) return { reason: "not-html", detail: mediaType(response).slice(0, 100) };
  if (mediaType(response) || /^\s*</.test(response.body.toString("utf8", 0, 1024))) return null;
  return { reason: "not-html", detail: "no content type, and no markup" };
}
