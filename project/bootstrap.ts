// Creates a project's topics and claims its blob store. Several processes may start on one new project at once, or one
// may die half-way, so each step can be repeated, and the first identity on the `settings` topic wins.
import { randomUUID } from "node:crypto";
import type { Blobs } from "../connectors/blobs/blobs.ts";
import type { NewTopic } from "../connectors/log/log.ts";
import type { ProjectSettings } from "../runtime/state/settings.ts";
import type { View } from "../runtime/state/view.ts";
import type { TopicClient } from "../runtime/topic-client.ts";
import { topicSpec } from "../runtime/topic-client.ts";
import { CONFLUENT_MARKER } from "../schemas/codec.ts";
import { UserError } from "../schemas/errors.ts";
import { PROJECT_FORMAT, type SettingsChange, settingsChange } from "../schemas/records/settings.ts";
import { TOPIC_NAMES, type TopicName } from "../schemas/topics.ts";

export type ProjectIdentity = NonNullable<SettingsChange["founded"]>;

/** Says in the blob store whose it is. */
const MARKER_KEY = "project.json";

/** Makes a new project, or finishes or joins one that another process has begun. */
export async function initProject(
  topics: TopicClient,
  settings: View<ProjectSettings>,
  blobs: Blobs,
  partitions: number,
): Promise<ProjectIdentity> {
  const owner = await ownerOf(blobs);
  await topics.framing.beforeWriting(TOPIC_NAMES);
  await createMissing(topics, ["settings"], 1);
  await settings.catchUp();
  if (!settings.state.founded) {
    if (owner) throw foreignBlobs(blobs);
    // An operator who made the topics beforehand has chosen their partitions.
    const [made] = await topics.log.describeTopics([topics.name("crawl-events")]);
    partitions = made?.partitions ?? partitions;
    const founded = { id: randomUUID(), format: PROJECT_FORMAT, blobStore: blobs.location, partitions };
    await topics.append({ settings: [settingsChange({ founded })] });
    await checkFraming(topics);
    await settings.catchUp();
  }
  const founded = checkFormat(settings.state.founded as ProjectIdentity, topics);
  await createMissing(topics, TOPIC_NAMES, founded.partitions);
  if (owner && owner !== founded.id) throw foreignBlobs(blobs);
  if (!owner) await claimBlobs(topics, blobs, founded);
  return founded;
}

export function checkFormat(founded: ProjectIdentity, { log }: TopicClient): ProjectIdentity {
  if (founded.format <= PROJECT_FORMAT) return founded;
  throw new UserError(`The project in ${log.location} was made by a newer gleaner. Upgrade gleaner.`);
}

/** The first record of `settings` shows how all of a project's records are framed. */
export async function checkFraming(topics: TopicClient): Promise<void> {
  const [first] = await topics.log.bounds([topics.name("settings")]);
  if (!first || first.end === 0) return;
  const reader = topics.log.reader(first);
  const marker = (await reader.read(0).finally(reader.close)).records[0]?.value[0];
  if (marker === undefined || marker === topics.framing.marker) return;
  const project = `The project "${topics.prefix}" in ${topics.log.location}`;
  throw new UserError(
    marker === CONFLUENT_MARKER
      ? `${project} was written with a schema registry. Give its address in --registry.`
      : `${project} was written without a schema registry, and cannot change. Leave out --registry, or use another --prefix.`,
  );
}

async function createMissing(topics: TopicClient, names: TopicName[], partitions: number): Promise<void> {
  const missing = await missingTopics(topics, names, partitions);
  if (missing.length > 0) await topics.log.createTopics(missing);
}

/** Also refuses topics that would lose what replay reads, or send one key to two partitions. */
export async function missingTopics(topics: TopicClient, names: TopicName[], partitions: number): Promise<NewTopic[]> {
  const specs = names.map((topic) => topicSpec(topic, topics.name(topic), partitions));
  const present = await topics.log.describeTopics(specs.map(({ name }) => name));
  for (const { name, partitions, forever, external } of specs) {
    const actual = present.find((topic) => topic.name === name);
    if (!actual || external) continue;
    if (forever && actual.dropsRecords) {
      throw new UserError(
        `The topic ${name} has ${actual.dropsRecords}, so it would drop records that gleaner reads again. ` +
          "Give it cleanup.policy=delete, retention.ms=-1 and retention.bytes=-1.",
      );
    }
    if (actual.partitions !== partitions) {
      throw new UserError(
        `The topic ${name} has ${actual.partitions} partitions and this project needs ${partitions}. ` +
          "Use another --prefix, or delete the topic if it is empty.",
      );
    }
  }
  return specs.filter(({ name }) => !present.some((topic) => topic.name === name));
}

export async function ownerOf(blobs: Blobs): Promise<string | null> {
  const marker = await blobs.get(MARKER_KEY);
  return marker && (/"id":\s*"([^"]+)"/.exec(marker.toString())?.[1] ?? "unknown");
}

/** A store with no marker is the project's only if the project was created on it and has crawled nothing yet. */
async function claimBlobs(topics: TopicClient, blobs: Blobs, founded: ProjectIdentity): Promise<void> {
  const stored = await topics.bounds(["pages", "images"]);
  if (blobs.location !== founded.blobStore || stored.some(({ end }) => end > 0)) {
    throw new UserError(
      `This project keeps its blobs in ${founded.blobStore}, and ${blobs.location} does not hold them. ` +
        "Every worker must reach the same store: set --s3, or share --data.",
    );
  }
  await blobs.put(MARKER_KEY, Buffer.from(JSON.stringify({ format: founded.format, id: founded.id })));
}

function foreignBlobs({ location }: Blobs): UserError {
  return new UserError(`${location} holds the blobs of another project. Use another --prefix, --s3 or --data.`);
}
