import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "../../connectors/logger.ts";
import { codeOf } from "../../schemas/errors.ts";
import { idOf } from "../../schemas/ids.ts";
import type { TopicName } from "../../schemas/topics.ts";
import type { TopicClient } from "../topic-client.ts";
import type { ViewDefinition, ViewState } from "./view.ts";
import { CachedView } from "./view.ts";

/** Opens the views of one project, each once, and throws away any cache that cannot be trusted. */
export class ViewRegistry {
  readonly #topics: TopicClient;
  readonly #logger: Logger;
  readonly #folder: string;
  readonly #projectId: string;
  readonly #open = new Map<string, Promise<{ close(): void }>>();

  constructor(topics: TopicClient, logger: Logger, folder: string, projectId: string) {
    this.#topics = topics;
    this.#logger = logger;
    this.#folder = folder;
    this.#projectId = projectId;
    this.#removeErased();
  }

  /** The view as its cache left it; `catchUp` brings it up to date. */
  open<N extends TopicName, State extends ViewState<N>>(
    definition: ViewDefinition<N, State>,
    partition?: number,
  ): Promise<CachedView<N, State>> {
    const name = partition === undefined ? definition.name : `${definition.name}-${partition}`;
    const key = name + this.#revision;
    if (!this.#open.has(key)) {
      const opening = this.#load(name, definition, partition);
      opening.catch(() => this.#open.delete(key));
      this.#open.set(key, opening);
    }
    return this.#open.get(key) as Promise<CachedView<N, State>>;
  }

  /** Closes and deletes the caches from before the latest erasure. Nothing may be using them. */
  async retire(): Promise<void> {
    for (const [key, opening] of [...this.#open].filter(([key]) => !key.endsWith(this.#revision))) {
      this.#open.delete(key);
      (await opening.catch(() => null))?.close();
    }
    this.#removeErased();
  }

  async close(): Promise<void> {
    for (const view of await Promise.allSettled(this.#open.values())) {
      if (view.status === "fulfilled") view.value.close();
    }
  }

  async #load<N extends TopicName, State extends ViewState<N>>(
    name: string,
    definition: ViewDefinition<N, State>,
    partition: number | undefined,
  ): Promise<CachedView<N, State>> {
    // The name is the cache's stamp. It covers the schemas, since an older gleaner skips a newer one's records.
    const schemas = definition.topics.map((topic) => this.#topics.codec(topic).fingerprint);
    const stem = `${name}.v${definition.version}.${idOf(this.#projectId, definition.tables, ...schemas).slice(0, 12)}${this.#revision}`;
    const source = { topics: this.#topics, logger: this.#logger, file: join(this.#folder, `${stem}db`), partition };
    let view = null;
    try {
      const opened = new CachedView(definition, source);
      view = opened;
      this.#remove((file) => file.startsWith(`${name}.`) && !file.startsWith(stem));
      // A power cut can take the last records of the embedded log and leave a cache that has folded them.
      const bounds = await this.#topics.bounds(definition.topics);
      const folded = bounds.map((partition) => opened.next(partition));
      const ends = folded.some((next, at) => next > (bounds[at]?.end ?? 0))
        ? await this.#topics.bounds(definition.topics)
        : bounds;
      if (ends.every(({ end }, at) => (folded[at] ?? 0) <= end)) return view;
      view.close();
    } catch (error) {
      view?.close();
      if (!/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "")) throw error;
    }
    this.#logger.warn(`The cache ${source.file} does not match the log, so it is built again.`);
    this.#remove((file) => file.startsWith(stem));
    return new CachedView(definition, source);
  }

  /** Ends the name of a cache. An erasure starts a new revision, whose caches are folded without what it erased. */
  get #revision(): string {
    return `.e${this.#topics.erasures.revision}.`;
  }

  #removeErased(): void {
    const { revision } = this.#topics.erasures;
    if (revision > 0 && existsSync(this.#folder))
      this.#remove((file) => Number(/\.e(\d+)\.db/.exec(file)?.[1]) < revision);
  }

  #remove(matches: (file: string) => boolean): void {
    for (const file of readdirSync(this.#folder).filter(matches)) rmSync(join(this.#folder, file), { force: true });
  }
}
