// Makes what the processors of one process share, and gives each stage its services, views and tasks.
import { availableParallelism } from "node:os";
import type { Blobs } from "../connectors/blobs/blobs.ts";
import { BrowserPool } from "../connectors/browser/pool.ts";
import { cacheFolder } from "../connectors/files.ts";
import type { Http } from "../connectors/http/http.ts";
import { DecodedImageCache } from "../connectors/images/decoded-cache.ts";
import { LeaseFetcher } from "../fetching/lease-fetcher.ts";
import type { Services } from "../processors/implement.ts";
import type { Project } from "../project/open.ts";
import type { Runtime } from "../runtime/stage.ts";
import { createSinkWriter } from "../runtime/state/sink-writer.ts";
import { ThreadPool } from "../runtime/threads/pool.ts";
import { recordsIn } from "../runtime/topic-client.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import { namesHost } from "../schemas/url-patterns.ts";
import type { StageDefinition } from "../topology/define.ts";

/** Each holds its own copy of the embedding models. */
const MAX_BACKGROUND_THREADS = 8;

export interface WorkerServices {
  /** The argument of the stage's `create`. */
  dependenciesOf(stage: StageDefinition): Promise<Services>;
  close(): Promise<void>;
}

/** Leases from before `minEpoch` are dropped. */
export function openServices(
  project: Project,
  blobs: Blobs,
  { metrics, outages, crashes }: Runtime,
  { minEpoch, stopping }: { minEpoch: number; stopping: AbortSignal },
): WorkerServices {
  const { topics, views, logger, settings: stored } = project;
  const settings = (): Settings => stored.state.current;
  const { workers } = settings();
  const foreground = new ThreadPool(workers ?? availableParallelism());
  // Background stages have threads of their own, so that no crawl waits behind an embedding.
  const background = new ThreadPool(workers ?? Math.min(foreground.threads, MAX_BACKGROUND_THREADS), {
    lowPriority: true,
  });
  const renderer = new BrowserPool(settings().browser, (message) => logger.warn(message));
  let http: Http | undefined;
  let leaseFetcher: Promise<LeaseFetcher> | undefined;

  /** A seed can get here before the settings record that allows its host, so a "no" is checked against the log. */
  async function mayBePrivate(url: string): Promise<boolean> {
    const isAllowed = (): boolean => stored.state.trustedSites.has(siteOf(url)) || namesHost(settings().allowHost, url);
    if (!isAllowed()) await outages.retry(() => stored.catchUp(), stopping);
    return isAllowed();
  }

  async function createLeaseFetcher(): Promise<LeaseFetcher> {
    http = await (await import("../connectors/http/client.ts")).httpFor(settings, (message) => logger.warn(message));
    return new LeaseFetcher({ http, settings, mayBePrivate, minEpoch, outages, guard: crashes.run.bind(crashes) });
  }

  const shared = {
    settings,
    erasures: topics.erasures,
    blobs,
    vectors: project.vectors,
    recordAt: recordsIn(topics),
    writeNewest: createSinkWriter({ topics, settings: stored, outages, stopping }),
    leaseFetcher: () => (leaseFetcher ??= createLeaseFetcher()),
    renderer,
    decodedImages: new DecodedImageCache(),
    cache: cacheFolder(process.env),
  };

  return {
    async dependenciesOf(stage) {
      const { name: processor, implementation } = stage;
      const pool = stage.background ? background : foreground;
      const declared: Record<string, unknown> = {};
      for (const [name, view] of Object.entries(implementation.views ?? {})) declared[name] = await views.open(view);
      for (const [name, task] of Object.entries(implementation.tasks ?? {})) declared[name] = await pool.bind(task);
      return {
        ...shared,
        threads: pool.threads,
        count: (event, label, times) => metrics.events.inc({ processor, event, label }, times),
        warn: (message) => logger.warn({ processor }, message),
        ...declared,
      };
    },
    async close() {
      await Promise.all([http?.close(), renderer.close(), foreground.close(), background.close()]);
    },
  };
}
