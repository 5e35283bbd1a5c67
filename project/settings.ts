// Writes to the `settings` topic, which every process of the project follows.
import { isDeepStrictEqual } from "node:util";
import { type SettingsChange, settingsChange } from "../schemas/records/settings.ts";
import type { SettingName, Settings } from "../schemas/settings/index.ts";
import { flagName, keptIn, SETTINGS } from "../schemas/settings/index.ts";
import { findStage } from "../topology/graph.ts";
import type { Project } from "./open.ts";

export async function appendSettings({ topics, settings }: Project, members: Partial<SettingsChange>): Promise<void> {
  await topics.append({ settings: [settingsChange(members)] });
  await settings.catchUp();
}

/** Stores the overrides that differ. It warns of each replay that they call for, except the one being started. */
export async function storeSettings(project: Project, overrides: Partial<Settings>, replaying?: string): Promise<void> {
  const before = project.settings.state.current;
  const changed = (Object.entries(keptIn("project", overrides)) as [SettingName, unknown][]).filter(
    ([name, value]) => !isDeepStrictEqual(value, before[name]),
  );
  if (changed.length === 0) return;
  await appendSettings(project, {
    values: Object.fromEntries(changed.map(([name, value]) => [name, JSON.stringify(value)])),
  });
  for (const [name, value] of changed) {
    const { replay } = SETTINGS[name];
    if (!replay || replay === replaying) continue;
    const done = await project.topics.committed(replay, findStage(replay).inputs);
    if (!done.some(({ offset }) => offset > 0)) continue;
    const [was, is] = [before[name], value].map((each) => JSON.stringify(each));
    project.logger.warn(
      `--${flagName(name)} changes from ${was} to ${is}. To apply that to what is stored, run: gleaner replay ${replay}`,
    );
  }
}

/** Lets sites that the operator named have private addresses. */
export async function trustSites(project: Project, sites: string[]): Promise<void> {
  const trustedSites = [...new Set(sites)].filter((site) => !project.settings.state.trustedSites.has(site));
  if (trustedSites.length > 0) await appendSettings(project, { trustedSites });
}
