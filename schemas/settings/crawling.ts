import { z } from "zod";
import { decimal, listOf, orNone, type Setting, setting, wholeNumber } from "./define.ts";

function limit(least: number, help: string): Setting<number | null> {
  return setting({ parser: orNone(wholeNumber(least)), default: null, placeholder: "N", help, kept: "project" });
}

const host = z.string().refine((value) => !/[/@?#\s]/.test(value) && URL.canParse(`http://${value}`), {
  error: "expected a host or host:port, with no scheme or path",
});

export const CRAWLING_SETTINGS = {
  maxPages: limit(1, "Pages to fetch per site"),
  maxPosts: limit(1, "Stop a site at the page that brings its kept posts to this many"),
  maxImages: limit(0, "Images to download per site"),
  depth: limit(0, "Links to follow from a seed; a next page costs none"),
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
};
