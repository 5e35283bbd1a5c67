import { existsSync } from "node:fs";
import { SILENT } from "../../connectors/logger.ts";
import { dataPaths } from "../../project/data-folder.ts";
import { locate, type OpenProject, openProject } from "../../project/open.ts";
import { flagName, type Settings, variableName } from "../../schemas/settings/index.ts";
import { type CheckResult, check, ok, warning } from "../doctor/check.ts";
import { checkBrowser, checkFolder, checkLibraries, checkModel, MODELS } from "../doctor/machine.ts";
import { checkBlobs, checkKafka, checkProject, checkQdrant, checkRegistry } from "../doctor/services.ts";
import { EXIT } from "../exit.ts";
import { type Flags, loadSettings, OVERRIDE_NAMES } from "../input/settings.ts";
import { table } from "../output/format.ts";
import { printable } from "../output/terminal.ts";

type Named = CheckResult & { name: string };

/** It creates no project and stores no setting. */
export async function doctor(flags: Flags): Promise<void> {
  let overrides: Partial<Settings> | null = null;
  const settings = await check("settings", async () => {
    const read = await loadSettings(flags);
    locate(read);
    overrides = read;
    return checkVariables();
  });
  const results = [settings, await check("libraries", checkLibraries), ...(overrides ? await checkAll(overrides) : [])];
  if (results.some(({ state }) => state === "failed")) process.exitCode = EXIT.failed;
  if (flags.json) return console.log(JSON.stringify(results, null, 2));
  const rows = results.map(({ name, state, detail }) => [state, name, printable(detail)]);
  console.log(table(rows, 3).join("\n"));
}

/** A misspelt variable is otherwise ignored without a word. */
function checkVariables(): CheckResult {
  const names = [...OVERRIDE_NAMES, "cache", "config"].map(variableName);
  const strays = Object.keys(process.env).filter((name) => name.startsWith("GLEANER_") && !names.includes(name));
  if (strays.length === 0) return ok("are valid");
  return warning(`No setting is named ${strays.join(" or ")}. For the names, see: gleaner crawl --help`);
}

async function checkAll(overrides: Partial<Settings>): Promise<Named[]> {
  const { local, stack, record } = locate(overrides);
  const { kafka, registry, qdrant, data } = local;
  const checkServer = (setting: string): string => `Check --${flagName(setting)}, and that the server is running.`;
  const checkOrStart = (setting: string): string =>
    stack ? `Start the servers with: gleaner up --data ${data}` : checkServer(setting);
  let exists = record !== null || (kafka.length === 0 && existsSync(dataPaths(data).log));
  const results = [await check("data folder", () => checkFolder(local))];
  const lookAtKafka = async (): Promise<CheckResult> => {
    const { hasTopics, ...result } = await checkKafka(local);
    exists ||= hasTopics;
    return result;
  };
  const logs = [
    ...(kafka.length > 0 ? [await check("Kafka", lookAtKafka, checkOrStart("kafka"))] : []),
    ...(registry ? [await check("registry", () => checkRegistry(registry, local), checkServer("registry"))] : []),
  ];
  const opened: OpenProject[] = [];
  const lookAtProject = async (): Promise<CheckResult> => {
    if (!exists) return ok("there is none yet; gleaner crawl URL starts one");
    const open = await openProject(overrides, "read", SILENT);
    opened.push(open);
    return checkProject(open.project);
  };
  results.push(...logs);
  if (logs.every(({ state }) => state !== "failed"))
    results.push(await check("project", lookAtProject, checkOrStart("kafka")));
  const project = opened[0]?.project ?? null;
  const settings = { ...project?.settings.state.current, ...(project ? overrides : local) } as Settings;
  try {
    results.push(await check("blobs", () => checkBlobs(local, stack, project), checkOrStart("s3")));
    if (qdrant) results.push(await check("Qdrant", () => checkQdrant(local, project), checkServer("qdrant")));
  } finally {
    await opened[0]?.close();
  }
  for (const [name, model] of Object.entries(MODELS))
    results.push(await check(name, () => checkModel(model, settings)));
  return [...results, await check("browser", () => checkBrowser(settings))];
}
