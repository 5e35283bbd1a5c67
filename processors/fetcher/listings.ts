// Reads sitemaps and feeds with one tolerant streaming parser. Not built on feedsmith 3.1, which reads no sitemaps and
// rejects a whole feed that is cut short or has a stray `<`.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { decompress } from "../../connectors/http/decompress.ts";
import { LISTING } from "../../fetching/request-kinds.ts";
import { type CrawlEvent, crawlEvent, type ListedUrl, type Request } from "../../schemas/records/crawl.ts";
import { cleanUrl, MAX_URL_LENGTH, siteOf } from "../../schemas/url.ts";

const MAX_GZIPS = 3;
/** Parsed between two turns of the event loop. */
const CHUNK_BYTES = 128 * 1024;
/** The total length of the URLs in one event, which must fit in a Kafka message. */
const EVENT_CHARACTERS = 100_000;
const DAY_MS = 24 * 3_600_000;

const ENTRIES = ["url", "sitemap", "item", "entry"];
const DATES = ["lastmod", "updated", "published", "pubdate", "dc:date", "atom:updated"];

/** What a sitemap, a sitemap index, a text sitemap, or an RSS or Atom feed lists, gzipped or not. */
export async function readListing(url: string, sent: Buffer): Promise<ListedUrl[]> {
  let body = sent;
  for (let layer = 0; layer < MAX_GZIPS && body[0] === 0x1f && body[1] === 0x8b; layer++) {
    ({ body } = await decompress(body, "gzip", LISTING));
  }
  const listed: ListedUrl[] = [];
  const add = (reference: string, modifiedAt: number | null, nested: boolean): void => {
    const clean = reference && reference.length <= MAX_URL_LENGTH ? cleanUrl(reference, url) : null;
    if (clean) listed.push({ url: clean, modifiedAt, nested });
  };
  if (/^\s*https?:\/\//.test(body.toString("utf8", 0, 100))) {
    for (const [line] of body.toString().matchAll(/https?:\/\/\S+/g)) add(line, null, false);
  } else await readXml(url, body, add);
  return listed;
}

async function readXml(
  url: string,
  body: Buffer,
  add: (url: string, at: number | null, nested: boolean) => void,
): Promise<void> {
  const { Parser } = await import("htmlparser2");
  let entry: { depth: number; url: string; permalink: string; at: number | null } | null = null;
  let [depth, text, rootPrefix, isPermalink] = [0, "", "", false];
  /** The `xml:base` in force at each depth. */
  const bases = [url];
  const local = (tag: string): string => (tag.startsWith(rootPrefix) ? tag.slice(rootPrefix.length) : tag);
  const parser = new Parser(
    {
      onopentag(tag, { href, rel = "alternate", "xml:base": base, isPermaLink }) {
        if (depth === 0) rootPrefix = tag.slice(0, tag.indexOf(":") + 1);
        const [name, inherited] = [local(tag), bases[depth] ?? url];
        [depth, text, isPermalink] = [depth + 1, "", name === "guid" && isPermaLink !== "false"];
        bases[depth] = (base && absolute(base, inherited)) || inherited;
        if (!entry && ENTRIES.includes(name)) entry = { depth, url: "", permalink: "", at: null };
        else if (entry?.depth === depth - 1 && name === "link" && rel === "alternate" && href)
          entry.url ||= absolute(href, bases[depth]);
      },
      ontext(part) {
        if (entry && text.length <= MAX_URL_LENGTH) text += part;
      },
      onclosetag(tag) {
        const name = local(tag);
        if (entry?.depth === depth) {
          add(entry.url || entry.permalink, entry.at, name === "sitemap");
          entry = null;
        } else if (entry?.depth === depth - 1) {
          if (name === "loc" || name === "link") entry.url ||= text.trim();
          if (isPermalink && /^\s*https?:/.test(text)) entry.permalink = text.trim();
          if (DATES.includes(name)) entry.at = Math.max(entry.at ?? 0, latestTimeOf(text.trim())) || null;
        }
        depth--;
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  const decoder = new TextDecoder();
  for (let at = 0; at < body.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(body.subarray(at, at + CHUNK_BYTES), { stream: true }));
    await yieldToOthers();
  }
  parser.end();
}

function absolute(reference: string, base: string | undefined): string {
  const href = URL.parse(reference, base)?.href ?? "";
  return href.length <= MAX_URL_LENGTH ? href : "";
}

/** The latest instant that a date can mean: one without a time or zone may be in any time zone. 0 if it is no date. */
function latestTimeOf(text: string): number {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return Date.parse(text) + 1.5 * DAY_MS || 0;
  if (/^\d{4}-\d\d-\d\d[T ][\d:.]+$/.test(text)) return Date.parse(`${text}Z`) + DAY_MS / 2 || 0;
  return (/\d:\d\d/.test(text) && Date.parse(text)) || 0;
}

/** Frontier events for the site's own pages, as `follow` rewrites or drops their URLs, and for nested sitemaps. */
export function listedEvents(request: Request, all: ListedUrl[], follow: (url: string) => string | null): CrawlEvent[] {
  const { site, kind, subject, step } = request;
  const batches: ListedUrl[][] = [];
  let room = 0;
  for (const listed of all) {
    const url = listed.nested ? listed.url : follow(listed.url);
    if (!url || !(siteOf(url) === site || (listed.nested && siteOf(url) === siteOf(request.url)))) continue;
    if (room <= 0) batches.push([]);
    room = (room <= 0 ? EVENT_CHARACTERS : room) - url.length;
    batches.at(-1)?.push({ ...listed, url });
  }
  return batches.map((urls) => crawlEvent(site, { listed: { kind, subject, step, urls } }));
}
