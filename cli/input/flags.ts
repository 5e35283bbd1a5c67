import { type Command, Option } from "commander";
import { type Setting, shownDefault } from "../../schemas/settings/define.ts";
import { flagName, SETTING_LIST, SETTINGS, type SettingName } from "../../schemas/settings/index.ts";
import { SERVER_SETTING_NAMES } from "../../schemas/settings/servers.ts";
import { RUN_SETTINGS, repeated } from "./options.ts";

/** A setting, or `all` of them, or those for `locating` the project that a command works on. */
export type Offered = SettingName | "all" | "locating";

const SETS: Partial<Record<Offered, SettingName[]>> = {
  all: SETTING_LIST.map(([name]) => name),
  locating: ["data", ...SERVER_SETTING_NAMES, "prefix", "logLevel"],
};

const GROUPS: Record<Setting<unknown>["kept"], string> = {
  project: "Settings stored with the project:",
  folder: "Settings stored in the data folder:",
  never: RUN_SETTINGS,
};

/** Values stay text here, and absent when not given. `loadSettings` reads them along with variables and the file. */
export function addSettings(command: Command, offered: Offered[]): void {
  for (const name of offered.flatMap((each) => SETS[each] ?? (each as SettingName))) {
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
}
