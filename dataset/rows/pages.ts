import { bodyOf } from "../../connectors/blobs/blobs.ts";
import { decodeHtml, decompress } from "../../extraction/text/decode.ts";
import type { Project } from "../../project/open.ts";
import { scan } from "../../runtime/topic-client.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Page } from "../../schemas/records/pages.ts";
import { redact } from "../../schemas/topics.ts";

export type PageRow = Pick<Page, "url" | "site" | "status" | "headers" | "signedIn"> & {
  id: string;
  fetchedAt: string;
  html: string;
};

/** A page with its body as the site sent it, uncompressed. */
export interface OpenedPage {
  page: Page;
  bytes: Buffer;
}

/**
 * One fetch of each stored page, in the order of the log: the one that `minedAt` names, which the page's posts are
 * from, or else the latest.
 */
export async function* storedPages(
  { topics }: Project,
  minedAt: (id: string) => number | undefined,
): AsyncGenerator<Page> {
  for (const partition of await topics.bounds(["pages"])) {
    const chosen = new Map<string, { rank: number; offset: number }>();
    for await (const { value: page, offset } of scan(topics, [partition])) {
      const id = urlId(page.url);
      const rank = page.fetchedAt === minedAt(id) ? Number.POSITIVE_INFINITY : page.fetchedAt;
      if (rank >= (chosen.get(id)?.rank ?? rank)) chosen.set(id, { rank, offset });
    }
    for await (const { value: page, offset } of scan(topics, [partition])) {
      if (chosen.get(urlId(page.url))?.offset === offset && redact("pages", page, topics.erasures)) yield page;
    }
  }
}

export async function openPage(project: Project, page: Page): Promise<OpenedPage> {
  return { page, bytes: decompress(await bodyOf(await project.blobs(), page), page.compression) };
}

export function pageRow({ page, bytes }: OpenedPage): PageRow {
  const { url, site, status, headers, signedIn } = page;
  const [fetchedAt, html] = [new Date(page.fetchedAt).toISOString(), decodeHtml(bytes, headers["content-type"])];
  return { id: urlId(url), url, site, status, headers, signedIn, fetchedAt, html };
}
