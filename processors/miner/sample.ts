import { UserError } from "../../schemas/errors.ts";
import type { Link } from "../../schemas/records/links.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";
import { best } from "./fields/columns.ts";
import type { Guest } from "./guest.ts";
import { minePage } from "./mine.ts";
import type { Source } from "./page.ts";

const WANTED = 3;
const MOST_REQUESTS = 15;

/** Walks a site from the guest's start until it has seen a few threads, or failing those, articles. */
export async function samplePages(
  guest: Guest,
  warn: (message: string) => void,
): Promise<{ pages: Source[]; fetched: number }> {
  const threads = new Map<string, Source>();
  const articles = new Map<string, Source>();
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
