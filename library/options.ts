import { resolve } from "node:path";
import { createLogger, type Logger as ProjectLogger } from "../connectors/logger.ts";
import { UserError } from "../schemas/errors.ts";
import { SETTING_LIST, type Settings } from "../schemas/settings/index.ts";

/** `console` is one. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (message: string) => void>;

/** The settings of the commands, in camel case. Neither variables nor a config file are read. */
export interface ProjectOptions extends Partial<Settings> {
  /** Without one, nothing is written anywhere. */
  logger?: Logger;
}

const SETTINGS = new Map<string, (typeof SETTING_LIST)[number][1]>(SETTING_LIST);

/** Checks the options as flags are checked, since a caller in JavaScript has no types to do it. */
export function readOptions({ logger, ...options }: ProjectOptions): {
  overrides: Partial<Settings>;
  logger: ProjectLogger;
} {
  const entries = Object.entries(options).flatMap(([name, value]) => {
    const setting = SETTINGS.get(name);
    if (!setting) throw new UserError(`There is no option "${name}"`);
    if (value === undefined) return [];
    const parsed = setting.parser.safeParse(value);
    if (!parsed.success) throw new UserError(`The option ${name} is wrong: ${parsed.error.issues[0]?.message}`);
    return [[name, setting.path && typeof parsed.data === "string" ? resolve(parsed.data) : parsed.data]];
  });
  const overrides: Partial<Settings> = Object.fromEntries(entries);
  const write = (line: string): void => {
    const { level, msg }: { level: keyof Logger; msg: string } = JSON.parse(line);
    logger?.[level](msg);
  };
  return { overrides, logger: createLogger(overrides.logLevel ?? "info", write) };
}
