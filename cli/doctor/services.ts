import { randomUUID } from "node:crypto";
import type { Stack } from "../../infra/stack/state.ts";
import { sweep } from "../../runtime/lag.ts";
import { UserError } from "../../schemas/errors.ts";
import { COLLECTIONS } from "../../schemas/records/vectors.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { openBlobs, openLog, openVectors } from "../../topology/backends.ts";
import { missingTopics, ownerOf } from "../../topology/founding.ts";
import { unattended } from "../../topology/holds.ts";
import { tallies } from "../../topology/indexing.ts";
import type { Project } from "../../topology/project.ts";
import { REQUIRED_STAGES } from "../../topology/watch.ts";
import { type Finding, ok, warning } from "./check.ts";

/** Says whether the project's first topic is there too. */
export async function checkKafka(local: Settings): Promise<Finding & { hasTopics: boolean }> {
  const log = await openLog(local);
  try {
    const hasTopics = (await log.describeTopics([`${local.prefix}.settings`])).length > 0;
    const isExposed = local.kafkaSasl === "plain" && !(local.kafkaTls || local.kafkaCa || local.kafkaCert);
    const finding = isExposed
      ? warning("--kafka-sasl plain sends the password in the clear. Add --kafka-tls.")
      : ok(`${log.location} answers`);
    return { ...finding, hasTopics };
  } finally {
    await log.close();
  }
}

export async function checkRegistry(url: string, { registryAuth, prefix }: Settings): Promise<Finding> {
  const { openRegistry } = await import("../../connectors/registry/registry.ts");
  await openRegistry(url, registryAuth).check(`${prefix}.settings-value`);
  return ok(`${url} answers`);
}

export async function checkProject(project: Project): Promise<Finding> {
  const { journal, settings } = project;
  const missing = await missingTopics(journal, TOPIC_NAMES, settings.state.founded?.partitions ?? 1);
  if (missing.length > 0) {
    const names = missing.map(({ name }) => name).join(", ");
    return warning(`The topics ${names} are missing. A crawl creates them, or you can, from: gleaner topology --json`);
  }
  const { lags } = await sweep(REQUIRED_STAGES, { journal, settings: settings.state });
  const absent = (await unattended(project, lags, await journal.members(REQUIRED_STAGES))).join(" ");
  return absent
    ? warning(`Work is waiting and no worker runs it. Run gleaner crawl, or: gleaner run ${absent}`)
    : ok(`"${journal.prefix}" has all its topics, in ${journal.log.location}`);
}

/** Writes a small blob, reads it and deletes it. */
export async function checkBlobs(local: Settings, stack: Stack | null, project: Project | null): Promise<Finding> {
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

export async function checkQdrant(local: Settings, project: Project | null): Promise<Finding> {
  const index = await openVectors(local, project?.settings.state.founded?.id ?? "");
  try {
    const { SENTENCE_MODEL } = await import("../../processors/embedder/models.ts");
    await index.count({ collection: COLLECTIONS[0], model: SENTENCE_MODEL });
    for (const tally of project ? await tallies(project) : []) {
      const held = await index.count(tally);
      if (held !== tally.points) {
        return warning(
          `${index.location} has ${held} of ${tally.points} vectors of ${tally.collection}. Run: gleaner index`,
        );
      }
    }
    return ok(`${index.location} answers`);
  } finally {
    index.close();
  }
}
