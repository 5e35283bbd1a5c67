import { chooseDevices, type DeviceDependencies } from "../connectors/models/devices.ts";
import type { ModelSource } from "../connectors/models/store.ts";
import { loadOnce } from "../connectors/models/store.ts";
import { task } from "../runtime/threads/task.ts";
import { UserError } from "../schemas/errors.ts";
import type { PagePosts } from "../schemas/records/posts.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { embedImages, embedPassages, Job, Passage } from "./task.ts";

export const EMBED_PASSAGES = task<typeof embedPassages>(import.meta.url, "embedPassages");
export const EMBED_IMAGES = task<typeof embedImages>(import.meta.url, "embedImages");

/** Items in one task. A task cannot be interrupted, so it has to end well within the time that Ctrl-C allows. */
const TASK_ITEMS = 16;

export interface EncoderDependencies extends Pick<DeviceDependencies, "count" | "warn"> {
  settings: () => Settings;
  cache: string;
}

export interface Encoder<Model, Item, Result> {
  /** Throws a `UserError` when the model cannot be had. */
  model(stopping?: AbortSignal): Promise<Model>;
  encode(items: Item[], stopping?: AbortSignal): Promise<Result[]>;
}

/** Runs a worker task with its model, which is fetched at first use, on the device that is working. */
export function createEncoder<Model, Item, Result>(
  { settings, cache, count, warn }: EncoderDependencies,
  obtain: (source: ModelSource, stopping?: AbortSignal) => Promise<Model>,
  run: (job: Job<Model, Item>) => Promise<Result[]>,
): Encoder<Model, Item, Result> {
  const onDevice = chooseDevices({ wanted: () => settings().device, count, warn });
  const attempt = loadOnce((stopping) => obtain({ folder: settings().models, cache, env: process.env }, stopping));

  async function getModel(stopping?: AbortSignal): Promise<Model> {
    const model = await attempt(stopping);
    if (model instanceof UserError) throw model;
    return model;
  }

  return {
    model: getModel,
    async encode(items, stopping) {
      const results: Result[] = [];
      for (let start = 0; start < items.length; start += TASK_ITEMS) {
        stopping?.throwIfAborted();
        const job = { model: await getModel(stopping), items: items.slice(start, start + TASK_ITEMS) };
        results.push(...(await onDevice((device) => run({ ...job, device }))));
      }
      return results;
    },
  };
}

export function passagesOf({ title, posts }: Pick<PagePosts, "title" | "posts">): Passage[] {
  return posts.map(({ text }) => ({ text, context: title }));
}
