import { availableParallelism } from "node:os";
import type { Blobs } from "../connectors/blobs/blobs.ts";
import { BrowserPool } from "../connectors/browser/pool.ts";
import { cacheFolder } from "../connectors/cache-folder.ts";
import type { Http } from "../connectors/http/http.ts";
import { DecodedImageCache } from "../connectors/images/decoded-cache.ts";
import { whyUnfollowed } from "../extraction/links.ts";
import { decodeHtml } from "../extraction/text/decode.ts";
import { LeaseFetcher } from "../fetching/lease-fetcher.ts";
import type { Project } from "../project/open.ts";
import type { Runtime } from "../runtime/stage.ts";
import { createMirror } from "../runtime/state/sink-writer.ts";
import { recordsIn } from "../runtime/topic-client.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { pathOf } from "../schemas/url.ts";
import type { Parts } from "../topology/define.ts";
import { TaskPool } from "./thread-pool.ts";

/** Each holds its own copy of the embedding models. */
const MOST_BACKGROUND_THREADS = 8;

export interface Workshop {
  partsFor(processor: string): Parts;
  close(): Promise<void>;
}

/** Makes what the processors of one process share. Leases from before `voidBefore` are dropped. */
export function openWorkshop(
  project: Project,
  blobs: Blobs,
  { metrics, outages, crashes }: Runtime,
  { voidBefore, stopping }: { voidBefore: number; stopping: AbortSignal },
): Workshop {
  const { topics, views, logger, settings: stored } = project;
  const settings = (): Settings => stored.state.current;
  const threads = settings().workers ?? availableParallelism();
  const pool = new TaskPool(threads);
  const backgroundThreads = settings().workers ?? Math.min(threads, MOST_BACKGROUND_THREADS);
  const background = new TaskPool(backgroundThreads, { yields: true });
  const renderer = new BrowserPool(settings().browser, (message) => logger.warn(message));
  const decodedImages = new DecodedImageCache();
  let http: Http | undefined;
  let leaseFetcher: Promise<LeaseFetcher> | undefined;

  /** A seed can get here before the settings record that allows its host, so a "no" is checked against the log. */
  async function mayBePrivate(url: string): Promise<boolean> {
    if (!stored.state.mayBePrivate(url)) await outages.retry(() => stored.catchUp(), stopping);
    return stored.state.mayBePrivate(url);
  }

  async function createVisitor(): Promise<LeaseFetcher> {
    http = await (await import("../connectors/http/client.ts")).httpFor(settings, (message) => logger.warn(message));
    return new LeaseFetcher({ http, settings, mayBePrivate, voidBefore, outages, guard: crashes.run.bind(crashes) });
  }

  return {
    partsFor: (processor) => ({
      settings,
      blobs,
      decodedImages,
      views,
      recordAt: recordsIn(topics),
      mirror: createMirror({ topics, settings: stored, outages, stopping }),
      voidBefore,
      leaseFetcher: () => (leaseFetcher ??= createVisitor()),
      renderer,
      decode: decodeHtml,
      follows: (url) => !whyUnfollowed(pathOf(url)),
      task: pool.task,
      load: pool.load,
      threads,
      background: { task: background.task, threads: backgroundThreads },
      vectors: project.vectors,
      cache: cacheFolder(process.env),
      count: (event, label, times) => metrics.events.inc({ processor, event, label }, times),
      warn: (message) => logger.warn({ processor }, message),
    }),
    async close() {
      await Promise.all([http?.close(), renderer.close(), pool.close(), background.close()]);
    },
  };
}
