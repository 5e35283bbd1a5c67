import { existsSync } from "node:fs";
import { SILENT } from "../../connectors/logger.ts";
import { flagName, type Settings, variableName } from "../../schemas/settings/index.ts";
import { layout } from "../../topology/folder.ts";
import { type HeldProject, holdProject } from "../../topology/holding.ts";
import { locate } from "../../topology/project.ts";
import { check, type Finding, ok, warning } from "../doctor/check.ts";
import { checkBrowser, checkFolder, checkLibraries, checkModel, MODELS } from "../doctor/machine.ts";
import { checkBlobs, checkKafka, checkProject, checkQdrant, checkRegistry } from "../doctor/services.ts";
import { EXIT } from "../failure.ts";
import { type Flags, GIVEN_NAMES, givenSettings } from "../given.ts";
import { printable } from "../terminal.ts";
import { table } from "../wording.ts";

type Named = Finding & { name: string };

/** It creates no project and stores no setting. */
export async function doctor(flags: Flags): Promise<void> {
  let given: Partial<Settings> | null = null;
  const settings = await check("settings", async () => {
    const read = await givenSettings(flags);
    locate(read);
    given = read;
    return checkVariables();
  });
  const findings = [settings, await check("libraries", checkLibraries), ...(given ? await checkAll(given) : [])];
  if (findings.some(({ state }) => state === "failed")) process.exitCode = EXIT.failed;
  if (flags.json) return console.log(JSON.stringify(findings, null, 2));
  const rows = findings.map(({ name, state, detail }) => [state, name, printable(detail)]);
  console.log(table(rows, 3).join("\n"));
}

/** A misspelt variable is otherwise ignored without a word. */
function checkVariables(): Finding {
  const names = [...GIVEN_NAMES, "cache", "config"].map(variableName);
  const strays = Object.keys(process.env).filter((name) => name.startsWith("GLEANER_") && !names.includes(name));
  if (strays.length === 0) return ok("are valid");
  return warning(`No setting is named ${strays.join(" or ")}. For the names, see: gleaner crawl --help`);
}

async function checkAll(given: Partial<Settings>): Promise<Named[]> {
  const { local, stack, record } = locate(given);
  const { kafka, registry, qdrant, data } = local;
  const away = (setting: string): string => `Check --${flagName(setting)}, and that the server is running.`;
  const awayOrDown = (setting: string): string =>
    stack ? `Start the servers with: gleaner up --data ${data}` : away(setting);
  let exists = record !== null || (kafka.length === 0 && existsSync(layout(data).log));
  const findings = [await check("data folder", () => checkFolder(local))];
  const lookAtKafka = async (): Promise<Finding> => {
    const { hasTopics, ...finding } = await checkKafka(local);
    exists ||= hasTopics;
    return finding;
  };
  const logs = [
    ...(kafka.length > 0 ? [await check("Kafka", lookAtKafka, awayOrDown("kafka"))] : []),
    ...(registry ? [await check("registry", () => checkRegistry(registry, local), away("registry"))] : []),
  ];
  const opened: HeldProject[] = [];
  const lookAtProject = async (): Promise<Finding> => {
    if (!exists) return ok("there is none yet; gleaner crawl URL starts one");
    const held = await holdProject(given, "read", SILENT);
    opened.push(held);
    return checkProject(held.project);
  };
  findings.push(...logs);
  if (logs.every(({ state }) => state !== "failed"))
    findings.push(await check("project", lookAtProject, awayOrDown("kafka")));
  const project = opened[0]?.project ?? null;
  const settings = { ...project?.settings.state.current, ...(project ? given : local) } as Settings;
  try {
    findings.push(await check("blobs", () => checkBlobs(local, stack, project), awayOrDown("s3")));
    if (qdrant) findings.push(await check("Qdrant", () => checkQdrant(local, project), away("qdrant")));
  } finally {
    await opened[0]?.close();
  }
  for (const [name, model] of Object.entries(MODELS))
    findings.push(await check(name, () => checkModel(model, settings)));
  return [...findings, await check("browser", () => checkBrowser(settings))];
}
