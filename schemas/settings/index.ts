import { CRAWLING_SETTINGS } from "./crawling.ts";
import type { Setting } from "./define.ts";
import { EMBEDDING_SETTINGS } from "./embedding.ts";
import { IMAGE_SETTINGS } from "./images.ts";
import { MINING_SETTINGS } from "./mining.ts";
import { DASHBOARD_SETTINGS, RUNNING_SETTINGS } from "./running.ts";

export const SETTINGS = {
  ...CRAWLING_SETTINGS,
  ...MINING_SETTINGS,
  ...IMAGE_SETTINGS,
  ...EMBEDDING_SETTINGS,
  ...RUNNING_SETTINGS,
  ...DASHBOARD_SETTINGS,
};

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [N in SettingName]: (typeof SETTINGS)[N]["default"] };

export const SETTING_LIST = Object.entries(SETTINGS) as [SettingName, Setting<unknown>][];

export const DEFAULT_SETTINGS = Object.fromEntries(
  SETTING_LIST.map(([name, setting]) => [name, setting.default]),
) as Settings;

/** `maxPages` as `max-pages`: the flag without its dashes, and the key of the config file. */
export function flagName(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function variableName(name: string): string {
  return `GLEANER_${flagName(name).replaceAll("-", "_").toUpperCase()}`;
}

export function keptIn(storage: Setting<unknown>["kept"], values: Partial<Settings>): Partial<Settings> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => SETTINGS[name as SettingName].kept === storage));
}
