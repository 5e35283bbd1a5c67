/** Every reason for leaving something out. The same word appears in the metrics, the exports and the docs. */
export const REASONS = {
  "bad-seed": "The seed is not an http or https URL",
  "url-too-long": "The URL is over the length limit",
  "robots-disallowed": "robots.txt forbids the URL",
  "robots-unreachable": "robots.txt could not be read, so nothing on the host may be fetched",
  noindex: "A robots meta tag or X-Robots-Tag says noindex",
  nofollow: "Every page that links to it says nofollow in a robots meta tag or X-Robots-Tag",
  noai: "A robots meta tag or X-Robots-Tag says noai",
  noimageai: "The image, or the page that shows it, says noimageai or noimageindex",
  "tdm-reserved": "The site reserves text and data mining with TDMRep",
  "content-signal": "A Content-Signal says ai-train=no",
  challenge: "The site answered with a bot check, so its host is left alone",
  "login-required": "The page is only for those who are signed in",
  "out-of-scope": "The page is neither under a seed's path nor listed by a page that is",
  excluded: "The page matches --exclude, or does not match --include",
  "blocked-host": "The host is in --block-host",
  trap: "The page lies deep in an endless run of pages that say nothing new",
  "empty-shell": "The page is empty until its scripts run",
  "no-browser": "The page needs a browser, and none could be started",
  "render-failed": "The browser crashed on the page, or did not finish it in time",
  "private-address": "The host has a private, loopback or link-local address and was not allowed",
  redirected: "The page redirects to another URL of the site, which is crawled instead",
  "off-site": "The page redirects to another site",
  "bad-redirect": "The redirects go on for too long, or name no http or https URL",
  "not-found": "The server answered 404 or 410",
  forbidden: "The server answered 403 or 451",
  "rate-limited": "The server kept answering 429",
  "server-error": "The server kept answering with a 5xx status",
  "http-error": "The server answered with another status that holds no content",
  "dns-failure": "The host name does not resolve",
  "tls-failure": "The certificate or the TLS handshake is not valid",
  "connection-failed": "The connection was refused or broke",
  timeout: "The answer was not complete within the time limit",
  "too-large": "The answer is over the size limit, as sent or once decompressed",
  "bad-encoding": "The answer cannot be decompressed",
  "not-html": "The page is not HTML",
  listing: "The page is a list of threads or articles, so it gives links and no posts",
  "no-posts": "The page holds no post",
  "too-complex": "The page has over a million elements, attributes and runs of text",
  "no-keyword": "No keyword matches",
  "off-topic": "No post of the page is close in meaning to --about, and no keyword matches",
  "not-an-image": "The bytes are not JPEG, PNG, WebP, GIF or AVIF",
  "image-corrupt": "The image is cut short or cannot be decoded",
  "image-too-small": "A side of the image is shorter than --min-image-side",
  "too-many-pixels": "The image has more pixels than --max-image-megapixels",
  "image-placeholder": "The URL redirects to a picture that stands in for a missing one",
  "no-face": "--faces require is set, and no face was found in the image",
  "has-face": "--faces exclude is set, and a face was found in the image",
  "not-examined": "--faces is set, and the detector has not examined the image",
  forgotten: "The URL was erased by `gleaner forget`, so it is not fetched again",
  "dead-letter": "A processor failed on the record; the detail is its error",
} as const;

export type Reason = keyof typeof REASONS;

export const REASON_NAMES = Object.keys(REASONS) as Reason[];

/** Why something is left out on purpose. */
export interface Refusal {
  reason: Reason;
  detail: string;
}
