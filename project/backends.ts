// The clients of servers are slow to load, so a project without servers never loads them.
import type { Blobs } from "../connectors/blobs/blobs.ts";
import { folderBlobs } from "../connectors/blobs/folder.ts";
import { EmbeddedLog } from "../connectors/log/embedded/embedded-log.ts";
import type { Log } from "../connectors/log/log.ts";
import type { VectorIndex } from "../connectors/vectors/vectors.ts";
import type { Stack } from "../infra/stack/state.ts";
import { type Framing, singleObjectFraming } from "../schemas/codec.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { dataPaths } from "./data-folder.ts";

export async function openLog(settings: Settings): Promise<Log> {
  const { kafka, data, replication, sessionSeconds } = settings;
  if (kafka.length === 0) return new EmbeddedLog(dataPaths(data).log);
  const { KafkaLog } = await import("../connectors/log/kafka/kafka-log.ts");
  const { kafkaAccess } = await import("../connectors/log/kafka/access.ts");
  return new KafkaLog(kafka, { ...kafkaAccess(settings), replication, sessionMs: Math.round(sessionSeconds * 1000) });
}

export async function openFraming({ registry, registryAuth, prefix }: Settings): Promise<Framing> {
  if (!registry) return singleObjectFraming();
  const { openRegistry } = await import("../connectors/registry/registry.ts");
  const { registryFraming } = await import("../connectors/registry/framing.ts");
  return registryFraming(openRegistry(registry, registryAuth), prefix);
}

/** The credentials of the folder's own local server go to that server alone. */
export async function openBlobs({ s3, prefix, data }: Settings, stack: Stack | null): Promise<Blobs> {
  if (!s3) return folderBlobs(dataPaths(data).blobs);
  const { s3Blobs } = await import("../connectors/blobs/s3.ts");
  return s3Blobs({ url: s3, prefix, ...(stack?.s3 === s3 && { credentials: stack.s3Credentials }) });
}

export async function openVectors({ qdrant, prefix, data }: Settings, project: string): Promise<VectorIndex> {
  if (!qdrant) return (await import("../connectors/vectors/embedded.ts")).embeddedVectors(dataPaths(data).vectors);
  const { qdrantVectors } = await import("../connectors/vectors/qdrant.ts");
  return qdrantVectors({ url: qdrant, apiKey: process.env.QDRANT_API_KEY, prefix, project });
}
