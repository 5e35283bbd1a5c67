// Imports WARC files: their pages go to `pages`, and only the miner and what follows it run, so no request is sent.
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import { openCatalog } from "../../dataset/catalog/catalog.ts";
import { minedAt } from "../../dataset/catalog/lookups.ts";
import { pageOf } from "../../fetching/page-record.ts";
import type { Project } from "../../project/open.ts";
import { UserError } from "../../schemas/errors.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Page } from "../../schemas/records/pages.ts";
import { siteOf } from "../../schemas/url.ts";
import { withDownstream } from "../../topology/graph.ts";
import { STAGE } from "../../topology/index.ts";
import type { OperationContext } from "../context.ts";
import { responseIn, type Skip } from "./responses.ts";
import { readWarc } from "./warc-reader.ts";

/** Pages that are compressed side by side, and appended together. */
const BATCH_PAGES = 64;
const BATCH_BYTES = 16 * 1024 * 1024;

export interface Imported {
  pages: number;
  skipped: Partial<Record<Skip | "forgotten", number>>;
  /** What stopped the reading of each file that was not read to its end. Its earlier pages are imported. */
  faults: string[];
}

/** Refuses what is not a WARC file before anything is stored. Standard input can only be read once. */
export async function checkWarcs(files: string[], isRereadable: (file: string) => boolean): Promise<void> {
  for (const file of files.filter(isRereadable)) for await (const _ of readWarc(file, 0)) break;
}

/** Appends the HTML pages of WARC files to `pages`, as if they had been fetched when the archive says. */
export async function importWarcs(
  project: Project,
  files: string[],
  progress: (pages: number) => void,
): Promise<Imported> {
  const { topics } = project;
  const [blobs, catalog] = [await project.blobs(), await openCatalog(project)];
  const imported: Imported = { pages: 0, skipped: {}, faults: [] };
  const seen = new Set<string>();
  let batch: Promise<Page>[] = [];
  let bytes = 0;
  const flush = async (): Promise<void> => {
    await topics.append({ pages: (await Promise.all(batch)).map((page) => ({ ...page, imported: true })) });
    imported.pages += batch.length;
    [batch, bytes] = [[], 0];
    progress(imported.pages);
  };
  const skip = (cause: keyof Imported["skipped"]): void => {
    imported.skipped[cause] = (imported.skipped[cause] ?? 0) + 1;
  };
  async function* recordsOf(file: string): ReturnType<typeof readWarc> {
    try {
      yield* readWarc(file, MAX_PAGE_BYTES);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      imported.faults.push(error.message);
    }
  }

  for (const file of files) {
    for await (const record of recordsOf(file)) {
      const response = await responseIn(record);
      if (typeof response === "string") skip(response);
      if (!response || typeof response === "string") continue;
      const { url, answer } = response;
      const [site, id] = [siteOf(url), urlId(url)];
      if (topics.erasures.hasSite(site) || topics.erasures.hasUrl(url)) {
        skip("forgotten");
        continue;
      }
      // As on a refresh, a later capture that is only a maintenance notice must not replace a thread.
      const revisit = seen.has(id) || minedAt(catalog, id) !== undefined;
      seen.add(id);
      const page = pageOf({ site, url, render: false, revisit }, answer, blobs);
      // It fails when the batch is flushed.
      page.catch(() => {});
      bytes += answer.body.length;
      if (batch.push(page) >= BATCH_PAGES || bytes >= BATCH_BYTES) await flush();
    }
  }
  await flush();
  return imported;
}

/** Where another process holds the embedded log, that one does the mining and this one waits for it. */
export function mineImported({ project, run }: OperationContext): Promise<void> {
  const until = withDownstream(STAGE.miner);
  return run({ stages: project.topics.log.tryLock() ? until : [], until });
}
