import { isUtf8 } from "node:buffer";
import type { Refusal } from "../../schemas/reasons.ts";
import { cleanUrl, MAX_URL_LENGTH } from "../../schemas/url.ts";
import type { ResponseHead } from "./http.ts";

export const MAX_REDIRECTS = 10;

export function isRedirect(status: number): boolean {
  return [301, 302, 303, 307, 308].includes(status);
}

/** The clean URL that a redirect from `url` leads to, or why it cannot be followed. */
export function redirectTarget(
  url: string,
  { status, headers }: ResponseHead,
  redirectsLeft: number,
): string | Refusal {
  const location = headers.location;
  if (!location) return { reason: "bad-redirect", detail: `HTTP ${status} names no location` };
  const target = cleanUrl(asText(location), url);
  if (!target) return { reason: "bad-redirect", detail: `${location.slice(0, 200)} is not an http or https URL` };
  if (target.length > MAX_URL_LENGTH) {
    return { reason: "bad-redirect", detail: `the location is over ${MAX_URL_LENGTH} characters long` };
  }
  return redirectsLeft > 0 ? target : { reason: "bad-redirect", detail: `too many redirects, the last to ${target}` };
}

/** Headers arrive as Latin-1, but servers put raw UTF-8 in a location. Other bytes are percent-encoded as is. */
function asText(location: string): string {
  const bytes = Buffer.from(location, "latin1");
  if (isUtf8(bytes)) return bytes.toString();
  return location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}
