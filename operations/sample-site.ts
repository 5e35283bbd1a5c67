// Fetches a few pages of one site outside any project, for `mine` and `learn`.
import { challengeIn } from "../connectors/http/challenges.ts";
import { httpFor } from "../connectors/http/client.ts";
import { HTML, untypedRefusal } from "../connectors/http/html.ts";
import type { Http } from "../connectors/http/http.ts";
import { FetchError } from "../connectors/http/http.ts";
import { statusRefusal } from "../connectors/http/status.ts";
import type { Logger } from "../connectors/logger.ts";
import { best } from "../extraction/fields/columns.ts";
import { minePage } from "../extraction/mine.ts";
import type { PageSource } from "../extraction/page.ts";
import { decodeHtml } from "../extraction/text/decode.ts";
import type { Exchange } from "../fetching/paced-client.ts";
import { PacedClient } from "../fetching/paced-client.ts";
import type { PoliteRequest } from "../fetching/polite-client.ts";
import { PoliteClient } from "../fetching/polite-client.ts";
import { UserError } from "../schemas/errors.ts";
import type { Link } from "../schemas/records/links.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../schemas/seed.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { DEFAULT_SETTINGS } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";

export interface SiteClient {
  /** The URL that the user gave, cleaned. */
  start: string;
  /** Throws a `UserError` that says why, if the page cannot be had. */
  page(url: string): Promise<PageSource>;
}

/** Runs `work` with an HTTP client for one site, which has the user's cookies, headers and proxy, then closes it. */
export async function withSiteClient<T>(
  url: string,
  settings: Settings,
  logger: Logger,
  work: (client: SiteClient) => Promise<T>,
): Promise<T> {
  const warn = (message: string): void => logger.warn(message);
  const http = await httpFor(() => settings, warn);
  try {
    return await work(siteClient(http, url, settings));
  } finally {
    await http.close();
  }
}

export function siteClient(http: Http, given: string, settings: Settings): SiteClient {
  const seed = checkSeed(plainSeed(given));
  if ("problem" in seed) throw new UserError(`Cannot get ${withoutCredentials(given)}: ${seed.problem}`);
  const site = siteOf(seed.url);
  const [polite, paced] = [new PoliteClient(), new PacedClient(http, () => settings)];
  const send: PoliteRequest["send"] = async (url, spec, crawlDelayMs) => {
    const gapMs = Math.max(settings.rate > 0 ? 1000 / settings.rate : 0, crawlDelayMs);
    const request = { ...spec, site, gapMs, allowPrivate: siteOf(url) === site };
    // Nothing cancels it, so it is always sent.
    const { reply } = (await paced.send(url, request, new AbortController().signal)) as Exchange;
    if (reply instanceof FetchError) throw reply;
    return reply;
  };
  return {
    start: seed.url,
    async page(first) {
      try {
        const response = await polite.get(first, { site, specFor: () => HTML, send });
        const refusal = challengeIn(response) ?? statusRefusal(response.status) ?? untypedRefusal(response);
        if (refusal) throw new FetchError(refusal);
        const { url, body, headers, fetchedAt } = response;
        return { url, html: decodeHtml(body, headers["content-type"]), fetchedAt };
      } catch (error) {
        throw error instanceof FetchError
          ? new UserError(`Cannot get ${first} (${error.reason}): ${error.detail}`)
          : error;
      }
    },
  };
}

const WANTED = 3;
const MAX_REQUESTS = 15;

/** Walks a site from its start URL until it has seen a few threads, or failing those, articles. */
export async function samplePages(
  client: SiteClient,
  warn: (message: string) => void,
): Promise<{ pages: PageSource[]; fetched: number }> {
  const threads = new Map<string, PageSource>();
  const articles = new Map<string, PageSource>();
  const waiting = new Map<string, Link>();
  const asked = new Set<string>();
  let site: string | undefined;
  for (let url: string | undefined = client.start; url && asked.size < MAX_REQUESTS && threads.size < WANTED; ) {
    asked.add(url);
    waiting.delete(url);
    try {
      const source = await client.page(url);
      site ??= siteOf(source.url);
      const { pageKind, threadId, links } = await minePage(source, DEFAULT_SETTINGS);
      if (siteOf(source.url) === site) {
        if (pageKind === "thread" || pageKind === "article")
          (pageKind === "thread" ? threads : articles).set(threadId, source);
        for (const link of links) if (!asked.has(link.url) && !link.nextPage) waiting.set(link.url, link);
      }
    } catch (error) {
      if (!(error instanceof UserError) || url === client.start) throw error;
      warn(error.message);
    }
    url = best([...waiting.values()].map((link) => ({ ...link, score: link.priority })))?.url;
    if (threads.size === 0 && articles.size >= 2 * WANTED) break;
  }
  return { pages: [...(threads.size > 0 ? threads : articles).values()], fetched: asked.size };
}
