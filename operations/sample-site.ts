import { httpFor } from "../connectors/http/client.ts";
import type { Logger } from "../connectors/logger.ts";
import { best } from "../extraction/fields/columns.ts";
import { minePage } from "../extraction/mine.ts";
import type { PageSource } from "../extraction/page.ts";
import { Guest } from "../fetching/polite-client.ts";
import { UserError } from "../schemas/errors.ts";
import type { Link } from "../schemas/records/links.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { DEFAULT_SETTINGS } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";

const WANTED = 3;
const MOST_REQUESTS = 15;

/** Walks a site from the guest's start until it has seen a few threads, or failing those, articles. */
export async function samplePages(
  guest: Guest,
  warn: (message: string) => void,
): Promise<{ pages: PageSource[]; fetched: number }> {
  const threads = new Map<string, PageSource>();
  const articles = new Map<string, PageSource>();
  const waiting = new Map<string, Link>();
  const asked = new Set<string>();
  let site: string | undefined;
  for (let url: string | undefined = guest.start; url && asked.size < MOST_REQUESTS && threads.size < WANTED; ) {
    asked.add(url);
    waiting.delete(url);
    try {
      const source = await guest.page(url);
      site ??= siteOf(source.url);
      const { pageKind, threadId, links } = await minePage(source, DEFAULT_SETTINGS);
      if (siteOf(source.url) === site) {
        if (pageKind === "thread" || pageKind === "article")
          (pageKind === "thread" ? threads : articles).set(threadId, source);
        for (const link of links) if (!asked.has(link.url) && !link.nextPage) waiting.set(link.url, link);
      }
    } catch (error) {
      if (!(error instanceof UserError) || url === guest.start) throw error;
      warn(error.message);
    }
    url = best([...waiting.values()].map((link) => ({ ...link, score: link.priority })))?.url;
    if (threads.size === 0 && articles.size >= 2 * WANTED) break;
  }
  return { pages: [...(threads.size > 0 ? threads : articles).values()], fetched: asked.size };
}

/** Lends `work` a guest of one site, with the user's cookies, headers and proxy. */
export async function asGuest<T>(
  url: string,
  settings: Settings,
  logger: Logger,
  work: (guest: Guest) => Promise<T>,
): Promise<T> {
  const warn = (message: string): void => logger.warn(message);
  const http = await httpFor(() => settings, warn);
  try {
    return await work(new Guest(http, url, settings));
  } finally {
    await http.close();
  }
}
