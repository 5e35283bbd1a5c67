// Reads the settings that a user gives to a command: as flags, as variables, or in a config file.
import { dirname, resolve } from "node:path";
import { linesOf, readTextFile } from "../../connectors/files.ts";
import { firstLineOf, UserError } from "../../schemas/errors.ts";
import { withoutCredentials } from "../../schemas/seed.ts";
import type { Setting } from "../../schemas/settings/define.ts";
import { flagName, SETTING_LIST, type Settings, variableName } from "../../schemas/settings/index.ts";

export type Flags = Record<string, unknown>;

/** Every setting, and the `<name>File` of those that can be read from a file. */
export const OVERRIDE_NAMES = SETTING_LIST.flatMap(([name, { fromFile }]) => (fromFile ? [name, `${name}File`] : name));

/** One place that settings come from. */
interface Layer {
  get(name: string): unknown;
  /** How a message names a setting there. */
  label(name: string): string;
  /** What a relative path there is relative to. */
  folder: string;
}

/** The overrides: just the settings that the user gave, with flags over variables over the config file. */
export async function loadSettings(flags: Flags, env: NodeJS.ProcessEnv = process.env): Promise<Partial<Settings>> {
  const config = (flags.config as string | undefined) ?? env.GLEANER_CONFIG;
  const layers: Layer[] = [
    { get: (name) => flags[name], label: (name) => `--${flagName(name)}`, folder: "." },
    { get: (name) => env[variableName(name)] || undefined, label: variableName, folder: "." },
    ...(config ? [await configLayer(config)] : []),
  ];
  const overrides = SETTING_LIST.flatMap(([name, setting]) => {
    const layer = layers.find(
      (each) => (each.get(name) ?? each.get(`${name}File`)) !== undefined || each.get(name) === null,
    );
    return layer ? [[name, read(name, setting, layer)]] : [];
  });
  return Object.fromEntries(overrides);
}

function read(name: string, setting: Setting<unknown>, layer: Layer): unknown {
  const parse = (value: unknown, label: string): unknown => {
    const parsed = setting.parser.safeParse(value);
    if (parsed.success) return parsed.data;
    if (setting.secret) throw new UserError(`${label} is wrong: ${parsed.error.issues[0]?.message}`);
    const shown = withoutCredentials(JSON.stringify(value)).slice(0, 200);
    throw new UserError(`${label} is ${shown}: ${parsed.error.issues[0]?.message}`);
  };
  const raw = name === "images" && layer.get(name) === false ? "none" : layer.get(name);
  const value = raw === undefined ? [] : parse(raw, layer.label(name));
  const file = setting.fromFile ? layer.get(`${name}File`) : undefined;
  if (typeof file === "string") {
    const lines = listedLines(readTextFile(file === "-" ? file : resolve(layer.folder, file)));
    const items = lines.flatMap(({ line, text }) => parse(text, `${file}, line ${line},`));
    if (items.length === 0) throw new UserError(`${file} lists nothing for --${flagName(name)}`);
    return [value, items].flat();
  }
  return setting.path && typeof value === "string" ? resolve(layer.folder, value) : value;
}

async function configLayer(file: string): Promise<Layer> {
  const { parse } = await import("yaml");
  const text = readTextFile(file);
  let document: unknown;
  try {
    document = parse(text, { logLevel: "error" }) ?? {};
  } catch (error) {
    throw new UserError(`${file} is not valid YAML or JSON: ${firstLineOf(error).replace(/:$/, "")}`);
  }
  if (typeof document !== "object" || Array.isArray(document)) {
    throw new UserError(`${file} must hold settings by name, such as "max-pages: 100"`);
  }
  const known = OVERRIDE_NAMES.map(flagName);
  const values = new Map<string, unknown>();
  for (const [written, value] of Object.entries(document as object)) {
    const key = flagName(written.replace(/^[A-Z_-]+$|^./, (upper) => upper.toLowerCase())).replace(/[_ -]+/g, "-");
    if (!known.includes(key))
      throw new UserError(`${file} has "${written}", which is no setting. See: gleaner crawl --help`);
    if (values.has(key)) throw new UserError(`${file} sets ${key} twice`);
    values.set(key, value);
  }
  return {
    get: (name) => values.get(flagName(name)),
    label: (name) => `${flagName(name)} in ${file}`,
    folder: dirname(file),
  };
}

/** The lines that are neither blank nor a `#` comment, trimmed, with their numbers. */
export function listedLines(text: string): { line: number; text: string }[] {
  return linesOf(text)
    .map(({ line, text }) => ({ line, text: text.replace(/(^|\s)#(\s.*|$)|^\s*#.*/, "").trim() }))
    .filter(({ text }) => text !== "");
}
