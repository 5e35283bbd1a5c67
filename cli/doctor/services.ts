import { randomUUID } from "node:crypto";
import type { Stack } from "../../infra/stack/state.ts";
import { stageStatuses, unattended } from "../../operations/status.ts";
import { openBlobs, openLog, openVectors } from "../../project/backends.ts";
import { missingTopics, ownerOf } from "../../project/bootstrap.ts";
import type { Project } from "../../project/open.ts";
import { collectionStats } from "../../project/vector-index.ts";
import { UserError } from "../../schemas/errors.ts";
import { COLLECTIONS } from "../../schemas/records/vectors.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { type CheckResult, ok, warning } from "./check.ts";

/** Says whether the project's first topic is there too. */
export async function checkKafka(local: Settings): Promise<CheckResult & { hasTopics: boolean }> {
  const log = await openLog(local);
  try {
    const hasTopics = (await log.describeTopics([`${local.prefix}.settings`])).length > 0;
    const isExposed = local.kafkaSasl === "plain" && !(local.kafkaTls || local.kafkaCa || local.kafkaCert);
    const result = isExposed
      ? warning("--kafka-sasl plain sends the password in the clear. Add --kafka-tls.")
      : ok(`${log.location} answers`);
    return { ...result, hasTopics };
  } finally {
    await log.close();
  }
}

export async function checkRegistry(url: string, { registryAuth, prefix }: Settings): Promise<CheckResult> {
  const { openRegistry } = await import("../../connectors/registry/registry.ts");
  await openRegistry(url, registryAuth).check(`${prefix}.settings-value`);
  return ok(`${url} answers`);
}

export async function checkProject(project: Project): Promise<CheckResult> {
  const { topics, settings } = project;
  const missing = await missingTopics(topics, TOPIC_NAMES, settings.state.founded?.partitions ?? 1);
  if (missing.length > 0) {
    const names = missing.map(({ name }) => name).join(", ");
    return warning(`The topics ${names} are missing. A crawl creates them, or you can, from: gleaner topology --json`);
  }
  const absent = (await unattended(project, (await stageStatuses(project)).processors)).join(" ");
  return absent
    ? warning(`Work is waiting and no worker runs it. Run gleaner crawl, or: gleaner run ${absent}`)
    : ok(`"${topics.prefix}" has all its topics, in ${topics.log.location}`);
}

/** Writes a small blob, reads it and deletes it. */
export async function checkBlobs(local: Settings, stack: Stack | null, project: Project | null): Promise<CheckResult> {
  const blobs = await openBlobs(local, stack);
  try {
    const owner = await ownerOf(blobs);
    if (project && owner !== project.settings.state.founded?.id) {
      throw new UserError(
        `This project keeps its blobs in ${project.blobStore}, and ${blobs.location} does not hold them. Set --s3, or share --data.`,
      );
    }
    if (!project && !local.s3) return ok(`will be in ${blobs.location}`);
    const key = `doctor-${randomUUID()}`;
    await blobs.put(key, Buffer.from(key));
    const read = await blobs.get(key).finally(() => blobs.delete(key));
    if (read?.toString() !== key) throw new UserError(`${blobs.location} did not give back what it took. Check --s3.`);
    return ok(`${blobs.location} can be written, read and deleted from`);
  } finally {
    blobs.close();
  }
}

export async function checkQdrant(local: Settings, project: Project | null): Promise<CheckResult> {
  const index = await openVectors(local, project?.settings.state.founded?.id ?? "");
  try {
    const { SENTENCE_MODEL } = await import("../../embedding/models.ts");
    await index.count({ collection: COLLECTIONS[0], model: SENTENCE_MODEL });
    for (const stats of project ? await collectionStats(project) : []) {
      const held = await index.count(stats);
      if (held !== stats.points) {
        return warning(
          `${index.location} has ${held} of ${stats.points} vectors of ${stats.collection}. Run: gleaner index`,
        );
      }
    }
    return ok(`${index.location} answers`);
  } finally {
    index.close();
  }
}
