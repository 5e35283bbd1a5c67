import { type Command, Option } from "commander";
import { type Setting, shownDefault } from "../schemas/settings/define.ts";
import { flagName, SETTING_LIST, SETTINGS, type SettingName } from "../schemas/settings/index.ts";
import { SERVER_SETTING_NAMES } from "../schemas/settings/servers.ts";

/** The settings that say which project a command works on. */
export const LOCATING: SettingName[] = ["data", ...SERVER_SETTING_NAMES, "prefix", "logLevel"];
export const ALL_SETTINGS = SETTING_LIST.map(([name]) => name);

const GROUPS: Record<Setting<unknown>["kept"], string> = {
  project: "Settings stored with the project:",
  folder: "Settings stored in the data folder:",
  never: "Settings of this run:",
};

/** Lets a list be given in several flags, of which only the last would otherwise count. */
export const repeated = (value: string, earlier?: string): string => (earlier ? `${earlier},${value}` : value);

/** Values stay text here, and absent when not given. `givenSettings` reads them along with variables and the file. */
export function withSettings(command: Command, names: SettingName[]): Command {
  for (const name of names) {
    const setting: Setting<unknown> = SETTINGS[name];
    const flag = flagName(name);
    const add = (option: Option): unknown => command.addOption(option.helpGroup(GROUPS[setting.kept]));
    const shown = shownDefault(setting);
    const help = shown ? `${setting.help} (default: ${shown})` : setting.help;
    const option = new Option(setting.placeholder ? `--${flag} <${setting.placeholder}>` : `--${flag}`, help);
    if (Array.isArray(setting.default)) option.argParser(repeated);
    add(option);
    if (!setting.placeholder || name === "images") add(new Option(`--no-${flag}`).hideHelp());
    if (setting.fromFile) add(new Option(`--${flag}-file <FILE>`, `Read --${flag} from a file, one a line`));
  }
  return command.addOption(new Option("--config <FILE>", "A YAML or JSON file of settings").helpGroup(GROUPS.never));
}
