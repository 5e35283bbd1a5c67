import { cacheFolder } from "../../connectors/files.ts";
import { readStack, startStack, stopStack } from "../../infra/stack/stack.ts";
import { dataPaths, readFolder } from "../../project/data-folder.ts";
import { withProject } from "../../project/open.ts";
import { UserError } from "../../schemas/errors.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { type Flags, loadSettings } from "../input/settings.ts";
import { Terminal } from "../output/terminal.ts";

export async function up(flags: Flags): Promise<void> {
  const overrides = await loadSettings(flags);
  const { data } = { ...DEFAULT_SETTINGS, ...overrides };
  const folder = dataPaths(data).stack;
  const record = readFolder(data);
  if (record && !readStack(folder)) {
    throw new UserError(
      `${data} holds a project with its log in ${record.log}, and a project cannot move. Use another --data.`,
    );
  }
  const { logger } = new Terminal(overrides.logLevel);
  const { kafka, s3 } = await startStack({ folder, cache: cacheFolder(process.env), log: (line) => logger.info(line) });
  // With the topics in place, any producer can send seeds at once.
  const seeds = await withProject(overrides, "create", logger, async ({ topics }) => topics.name("seeds"));
  const credentialsFile = `${folder}/stack.json`;
  if (flags.json) return console.log(JSON.stringify({ kafka, s3, seeds, credentialsFile }, null, 2));
  console.log(`Kafka  ${kafka} (seeds go to ${seeds})\nS3     ${s3} (its credentials are in ${credentialsFile})`);
  console.log(`Commands on ${data} now use these servers, until "gleaner down" stops them.`);
}

export async function down(flags: Flags): Promise<void> {
  const { data } = { ...DEFAULT_SETTINGS, ...(await loadSettings(flags)) };
  const stopped = await stopStack(dataPaths(data).stack);
  console.log(
    stopped.length > 0
      ? `Stopped ${stopped.join(" and ")}. Their data stays in ${data}.`
      : `No server runs for ${data}.`,
  );
}
