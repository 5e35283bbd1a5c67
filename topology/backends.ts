import type { Blobs } from "../connectors/blobs/blobs.ts";
import { folderBlobs } from "../connectors/blobs/folder.ts";
import { EmbeddedLog } from "../connectors/log/embedded/embedded-log.ts";
import type { Log } from "../connectors/log/log.ts";
import type { Stack } from "../infra/stack/state.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { layout } from "./folder.ts";

// The clients of servers are slow to load, so a project without servers never loads them.

export async function openLog({ kafka, data }: Settings): Promise<Log> {
  if (kafka.length === 0) return new EmbeddedLog(layout(data).log);
  const { KafkaLog } = await import("../connectors/log/kafka/kafka-log.ts");
  return new KafkaLog(kafka);
}

/** The credentials of the folder's own local server go to that server alone. */
export async function openBlobs({ s3, prefix, data }: Settings, stack: Stack | null): Promise<Blobs> {
  if (!s3) return folderBlobs(layout(data).blobs);
  const { s3Blobs } = await import("../connectors/blobs/s3.ts");
  return s3Blobs({ url: s3, prefix, ...(stack?.s3 === s3 && { credentials: stack.s3Credentials }) });
}
