import { z } from "zod";
import { siteNamed } from "../url.ts";
import { rewriteRule } from "../url-patterns.ts";
import type { Setting } from "./define.ts";
import { choice, decimal, fromJson, listOf, orNone, setting, text, toggle, wholeNumber } from "./define.ts";

function limit(min: number, help: string): Setting<number | null> {
  return setting({ parser: orNone(wholeNumber(min)), default: null, placeholder: "N", help, kept: "project" });
}

const host = z.string().refine((value) => !/[/@?#\s]/.test(value) && URL.canParse(`http://${value}`), {
  error: "expected a host or host:port, with no scheme or path",
});

/** Blocklists write a domain as `example.com`, `*.example.com`, a URL, or a line of a hosts file. */
const domain = z
  .string()
  .transform((input) => input.replace(/^(0\.0\.0\.0|127\.0\.0\.1)\s+|^\*?\.|^https?:\/\//, "").replace(/\/$/, ""))
  .pipe(host)
  .transform((name) => new URL(`http://${name}`).host);

const rule = z.string().refine(rewriteRule, { error: "expected REGEXP => REPLACEMENT" });

/** A regular expression may hold commas, so text is split only at a comma that comes after a rule's arrow. */
const rules = z.preprocess(
  (input) => (typeof input === "string" ? input.split(/(?<==>[^,]*),(?=.*=>)/) : input),
  listOf(rule),
);

export const OPT_OUTS = ["noindex", "nofollow", "noai", "noimageai", "tdm-reserved", "content-signal"] as const;
export type OptOut = (typeof OPT_OUTS)[number];

function patterns(help: string): Setting<string[]> {
  return setting({ parser: listOf(text), default: [], placeholder: "PATTERN,...", help, kept: "project" });
}

/** gleaner always sends its own User-Agent, and the HTTP client controls the others. */
const RESERVED =
  /^(user-agent|host|connection|keep-alive|upgrade|expect|range|content-length|(accept|transfer)-encoding|proxy-.*|if-.*)$/i;

const headerName = z.string().regex(/^[\w-]+$/);
const headerValue = z.union([z.string(), z.number().transform(String)]).pipe(z.string().regex(/^[\t -~]*$/));

/** No message quotes a name or a value, since a typo can put a secret in either. */
const headers = z
  .preprocess(fromJson, z.unknown())
  .transform((input, context) => {
    const parsed = z.record(z.string().refine(siteNamed), z.record(headerName, headerValue)).safeParse(input);
    if (parsed.success) return parsed.data;
    context.addIssue("expected a mapping from each site, such as forum.example.org, to header names and ASCII values");
    return z.NEVER;
  })
  .refine((bySite) => !Object.values(bySite).some((input) => Object.keys(input).some((key) => RESERVED.test(key))), {
    error: "User-Agent and the headers that steer the exchange cannot be set; --contact adds to the User-Agent",
  });

const proxy = z.string().refine((url) => /^https?:\/\/[^/]+\/?$/.test(url) && URL.canParse(url), {
  error: "expected http(s)://[USER:PASSWORD@]HOST:PORT",
});

/** None of these goes on the settings topic, so each fetcher and downloader of a cluster is given its own. */
const ACCESS_SETTINGS = {
  cookies: setting({
    parser: orNone(text),
    default: null,
    placeholder: "FILE",
    help: "A Netscape cookies.txt from your browser; only its path is remembered",
    kept: "folder",
    path: true,
  }),
  headers: setting({
    parser: headers,
    default: {},
    placeholder: "JSON",
    help: "Request headers for each site, sent to that site alone",
    kept: "never",
    secret: true,
  }),
  proxy: setting({
    parser: orNone(proxy),
    default: null,
    placeholder: "URL",
    help: "An HTTP or HTTPS proxy for every request to a site",
    kept: "never",
    secret: true,
  }),
  browser: setting({
    parser: orNone(text),
    default: null,
    placeholder: "FILE",
    help: "The Chromium or Chrome to render with; found on PATH unless set",
    kept: "folder",
    path: true,
  }),
  browserPages: setting({
    parser: wholeNumber(1, 32),
    default: 2,
    placeholder: "N",
    help: "Pages that one fetcher renders at once",
    kept: "never",
  }),
};

export const CRAWLING_SETTINGS = {
  maxPages: limit(1, "Pages to fetch per site"),
  maxPosts: limit(1, "Stop a site at the page that brings its kept posts to this many"),
  maxImages: limit(0, "Images to download per site"),
  depth: limit(0, "Links to follow from a seed; a next page costs none"),
  include: patterns("Fetch only seeds, and pages whose URL holds one of these; * is anything and $ the end"),
  exclude: patterns("Fetch no page or image whose URL holds one of these"),
  blockHost: setting({
    parser: listOf(domain),
    default: [],
    placeholder: "domain,...",
    help: "Send no request to these domains or their subdomains",
    kept: "project",
    fromFile: true,
  }),
  rewrite: setting({
    parser: rules,
    default: [],
    placeholder: "'REGEXP => TEXT'",
    help: "Change the URLs of links and images before they are fetched",
    kept: "project",
    replay: "miner",
  }),
  dropParameter: setting({
    parser: listOf(text),
    default: [],
    placeholder: "name,...",
    help: "Query parameters to remove from links, besides the known session and tracking ones",
    kept: "project",
    replay: "miner",
  }),
  sitemaps: setting({
    parser: toggle,
    default: true,
    help: "Read sitemaps and feeds; --no-sitemaps follows links alone",
    kept: "project",
  }),
  render: setting({
    parser: choice(["auto", "never", "always"]),
    default: "auto",
    placeholder: "auto|never|always",
    help: "When to run a page's scripts in a browser; auto does so for a page that is empty without them",
    kept: "project",
    replay: "miner",
  }),
  contact: setting({
    parser: orNone(text.pipe(z.string().regex(/^[ -'*-[\]-~]{1,200}$/, { error: "expected a URL or e-mail address" }))),
    default: null,
    placeholder: "URL|EMAIL",
    help: "How a site's owner can reach you; it is added to the User-Agent",
    kept: "project",
  }),
  ignoreOptOut: setting({
    parser: listOf(choice(OPT_OUTS)),
    default: [],
    placeholder: "SIGNAL,...",
    help: `Opt-outs to disregard where you have the owner's leave: ${OPT_OUTS.join(", ")}`,
    kept: "project",
    replay: "miner",
  }),
  rate: setting({
    parser: decimal(0, 10_000).refine((rate) => rate === 0 || rate >= 0.001, { error: "expected 0, or 0.001 or more" }),
    default: 2,
    placeholder: "N",
    help: "Requests a second per host; 0 for no limit",
    kept: "project",
  }),
  hostConcurrency: setting({
    parser: wholeNumber(1, 64),
    default: 2,
    placeholder: "N",
    help: "Requests in flight per host",
    kept: "project",
  }),
  retries: setting({
    parser: wholeNumber(0, 20),
    default: 3,
    placeholder: "N",
    help: "Further tries of a URL after a passing failure",
    kept: "project",
  }),
  timeoutSeconds: setting({
    parser: decimal(0.1, 600),
    default: 45,
    placeholder: "N",
    help: "Time for one request, from connecting to its last byte",
    kept: "project",
  }),
  allowHost: setting({
    parser: listOf(host),
    default: [],
    placeholder: "host,host:port",
    help: "Hosts that may have private addresses, besides those given to crawl or seed",
    kept: "project",
  }),
  maxLag: setting({
    parser: wholeNumber(2),
    default: 1000,
    placeholder: "N",
    help: "Records waiting downstream at which the frontier pauses; it resumes at half",
    kept: "project",
  }),
  ...ACCESS_SETTINGS,
};
