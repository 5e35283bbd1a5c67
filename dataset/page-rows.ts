import { getContent } from "../connectors/blobs/content.ts";
import type { Bounds } from "../connectors/log/log.ts";
import { decodeHtml, decompress } from "../processors/miner/decode.ts";
import type { Journal } from "../runtime/journal.ts";
import { urlId } from "../schemas/ids.ts";
import type { Page } from "../schemas/records/pages.ts";
import type { Project } from "../topology/project.ts";

export type PageRow = Pick<Page, "url" | "site" | "status" | "headers"> & {
  id: string;
  fetchedAt: string;
  html: string;
};

/** The latest fetch of each stored page, in the order of the log. */
export async function* pageRows(project: Project): AsyncGenerator<PageRow> {
  const { journal } = project;
  for (const partition of await journal.bounds(["pages"])) {
    const latest = new Map<string, number>();
    for await (const { url, fetchedAt } of pagesIn(journal, partition)) {
      latest.set(urlId(url), Math.max(fetchedAt, latest.get(urlId(url)) ?? 0));
    }
    for await (const page of pagesIn(journal, partition)) {
      const { url, site, status, headers, fetchedAt, compression } = page;
      const id = urlId(url);
      if (latest.get(id) !== fetchedAt) continue;
      latest.delete(id);
      const body = page.body ?? (await getContent(await project.blobs(), page.bodySha256 ?? ""));
      const html = decodeHtml(decompress(body, compression), headers["content-type"]);
      yield { id, url, site, status, headers, fetchedAt: new Date(fetchedAt).toISOString(), html };
    }
  }
}

async function* pagesIn(journal: Journal, partition: Bounds<"pages">): AsyncGenerator<Page> {
  const reader = journal.reader(partition);
  try {
    for (let from = partition.start; from < partition.end; ) {
      const { records, next } = await reader.read(from);
      from = next;
      for (const { offset, value } of records) {
        const page = offset < partition.end ? decoded(journal, value) : null;
        if (page) yield page;
      }
    }
  } finally {
    reader.close();
  }
}

/** What is not a page is among the miner's dead letters. */
function decoded(journal: Journal, bytes: Buffer): Page | null {
  try {
    return journal.codec("pages").decode(bytes);
  } catch {
    return null;
  }
}
