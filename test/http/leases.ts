import { onTestFinished } from "vitest";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { createHttp } from "../../connectors/http/client.ts";
import { LeaseFetcher } from "../../fetching/lease-fetcher.ts";
import { FETCHER } from "../../processors/fetcher/processor.ts";
import { allowManyListeners } from "../../runtime/async.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";
import { scratch } from "../support/scratch.ts";

export function lease(url, members = {}) {
  return {
    site: siteOf(url),
    kind: "page",
    subject: url,
    step: 0,
    url,
    seeded: false,
    redirectsLeft: 5,
    retriesLeft: 1,
    hasFallback: false,
    gapMs: 0,
    epoch: 1000,
    deadline: Date.now() + 60_000,
    ...members,
  };
}

/** Stands in for DNS, so that no test asks a real resolver: `*.test` is loopback, and nothing else exists. */
export async function resolveTestNames(host) {
  if (!host.endsWith(".test")) throw new Error(`getaddrinfo ENOTFOUND ${host}`);
  return [{ address: "127.0.0.1", family: 4 }];
}

export function testHttp(resolve = resolveTestNames) {
  const http = createHttp({ resolve });
  onTestFinished(() => http.close());
  return http;
}

/** A fetcher on real HTTP. `fetch` serves one lease, and lifts the first record of each topic out of the outputs. */
export function testFetcher({ settings = {}, blobs = folderBlobs(scratch()), ...options } = {}) {
  const leaseFetcher = new LeaseFetcher({
    http: testHttp(),
    settings: () => ({ ...DEFAULT_SETTINGS, ...settings }),
    mayBePrivate: async () => true,
    minEpoch: 0,
    networkIsUp: () => true,
    ...options,
  });
  const fetcher = FETCHER.create({ leaseFetcher: async () => leaseFetcher, blobs, settings: () => DEFAULT_SETTINGS });
  const stopping = new AbortController();
  allowManyListeners(stopping.signal);
  const fetch = async (url, members = {}) => {
    const outputs = await (await fetcher).process([{ value: lease(url, members) }], stopping.signal);
    const [outcome] = (outputs["crawl-events"] ?? []).map((event) => event.outcome);
    return { outputs, outcome, rejection: outputs.rejections?.[0], page: outputs.pages?.[0] };
  };
  return { leaseFetcher, fetcher, blobs, fetch, stopping };
}
