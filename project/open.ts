// Opens a project: its log, blob store, vector index, settings and views. It checks that the log, the blobs and the
// data folder belong to one project, since a mix of two would lose data.
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Blobs } from "../connectors/blobs/blobs.ts";
import type { Logger } from "../connectors/logger.ts";
import { IN_MEMORY } from "../connectors/sqlite.ts";
import type { VectorIndex } from "../connectors/vectors/vectors.ts";
import { readStack, type Stack } from "../infra/stack/state.ts";
import type { LagSample } from "../runtime/flow/lag.ts";
import { measureLag } from "../runtime/flow/lag.ts";
import type { Stage } from "../runtime/stage.ts";
import { type ProjectSettings, settingsView } from "../runtime/state/settings.ts";
import { CachedView } from "../runtime/state/view.ts";
import { ViewRegistry } from "../runtime/state/view-registry.ts";
import { TopicClient } from "../runtime/topic-client.ts";
import { Outage, UserError } from "../schemas/errors.ts";
import { DEFAULT_SETTINGS, keptIn, type Settings } from "../schemas/settings/index.ts";
import { openBlobs, openFraming, openLog, openVectors } from "./backends.ts";
import { checkFormat, checkFraming, initProject, type ProjectIdentity } from "./bootstrap.ts";
import { dataPaths, type FolderRecord, readFolder, writeFolder } from "./data-folder.ts";

export interface Project {
  topics: TopicClient;
  settings: CachedView<"settings", ProjectSettings>;
  views: ViewRegistry;
  /** Opened on first use, so that reading results needs no credentials. */
  blobs(): Promise<Blobs>;
  vectors(): Promise<VectorIndex>;
  /** Where the blob store was when the project was created. */
  blobStore: string;
  logger: Logger;
}

export interface OpenProject {
  project: Project;
  close(): Promise<void>;
}

/** `read` a project, `write` to one that exists, or `create` it if need be. */
export type Access = "read" | "write" | "create";

/** What the data folder adds to the overrides. `local` is every setting but those that are stored in the log. */
export function locate(overrides: Partial<Settings>): {
  record: FolderRecord | null;
  stack: Stack | null;
  remembered: Partial<Settings>;
  local: Settings;
} {
  const data = overrides.data ?? DEFAULT_SETTINGS.data;
  const record = readFolder(data);
  const stack = readStack(dataPaths(data).stack);
  const servers = stack && !record ? { kafka: [stack.kafka], s3: stack.s3 } : {};
  const remembered = { ...servers, ...record?.settings, ...keptIn("folder", overrides) };
  return { record, stack, remembered, local: { ...DEFAULT_SETTINGS, ...overrides, ...remembered } };
}

export async function openProject(overrides: Partial<Settings>, access: Access, logger: Logger): Promise<OpenProject> {
  const { record, stack, remembered, local } = locate(overrides);
  const { data } = local;
  const isEmbedded = local.kafka.length === 0;
  if (isEmbedded && !existsSync(dataPaths(data).log) && (record || access !== "create")) throw noProject(local, record);

  const framing = await openFraming(local);
  const topics = new TopicClient(await openLog(local), local.prefix, framing);
  const settings = new CachedView(settingsView(local), { topics, logger, file: IN_MEMORY });
  topics.erasures = settings.state.erasures;
  let opening: Promise<Blobs> | undefined;
  const blobs = (): Promise<Blobs> => (opening ??= openBlobs(local, stack));
  let views: ViewRegistry | undefined;
  let index: Promise<VectorIndex> | undefined;

  async function identify(): Promise<ProjectIdentity> {
    if ((await topics.log.describeTopics([topics.name("settings")])).length > 0) {
      await checkFraming(topics);
      await settings.catchUp();
    }
    const existing = settings.state.founded;
    if (record ? record.projectId !== existing?.id : !existing && access !== "create") throw noProject(local, record);
    if (existing && access === "read") return checkFormat(existing, topics);
    const founded = await initProject(topics, settings, await blobs(), isEmbedded ? 1 : local.partitions);
    const log = isEmbedded ? "the folder itself" : topics.log.location;
    const current = { projectId: founded.id, log, settings: remembered };
    if (!isDeepStrictEqual(current, record)) await writeFolder(data, current);
    return founded;
  }

  async function close(): Promise<void> {
    await views?.close();
    settings.close();
    // A store that failed to open has told its caller, and must not keep the log from closing.
    for (const store of [opening, index]) (await store?.catch(() => null))?.close();
    await topics.log.close();
  }

  try {
    const { id, blobStore } = await identify().catch((error: unknown) => {
      if (!(error instanceof Outage)) throw error;
      const advice = stack
        ? `Start the servers with: gleaner up --data ${data}`
        : "Check the address, and that it is running.";
      throw new UserError(`${error.message}. ${advice}`, { cause: error });
    });
    views = new ViewRegistry(topics, logger, dataPaths(data).views, id);
    const vectors = (): Promise<VectorIndex> => (index ??= openVectors(local, id));
    return { project: { topics, settings, views, blobs, vectors, blobStore, logger }, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Opens a project for the length of `work`. */
export async function withProject<T>(
  overrides: Partial<Settings>,
  access: Access,
  logger: Logger,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const { project, close } = await openProject(overrides, access, logger);
  try {
    return await work(project);
  } finally {
    await close();
  }
}

export function lagOfStages({ topics, settings }: Project, stages: Stage[]): Promise<LagSample> {
  return measureLag(stages, { topics, settings: settings.state });
}

function noProject({ data, kafka, prefix }: Settings, record: FolderRecord | null): UserError {
  const asked = kafka.length > 0 ? `Kafka at ${kafka.join(",")}` : data;
  if (!record) return new UserError(`${asked} holds no project "${prefix}". Start one with: gleaner crawl URL`);
  const own = record.settings.prefix ?? DEFAULT_SETTINGS.prefix;
  return new UserError(
    `${data} belongs to a project with the prefix "${own}" and its log in ${record.log}, and ${asked} does not hold ` +
      `that project under "${prefix}". A project cannot move: leave out --kafka and --prefix, or use another --data.`,
  );
}

export function usesKafka({ settings }: Project): boolean {
  return settings.state.current.kafka.length > 0;
}
