import { isDeepStrictEqual } from "node:util";
import type { Project } from "../project/open.ts";
import { redact } from "../runtime/sparing.ts";
import { UserError } from "../schemas/errors.ts";
import { crawlEvent, type Pass, type Seed } from "../schemas/records/crawl.ts";
import { type SettingsChange, settingsChange } from "../schemas/records/settings.ts";
import { flagName, keptIn, SETTINGS, type SettingName, type Settings } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import type { StageDefinition } from "../topology/define.ts";
import { TOPOLOGY } from "../topology/index.ts";

const SEEDS_PER_APPEND = 5000;

export function stageNamed(name: string): StageDefinition {
  const stage = TOPOLOGY.stages.find((each) => each.name === name);
  if (stage) return stage;
  throw new UserError(
    `There is no processor "${name}". There are: ${TOPOLOGY.stages.map((each) => each.name).join(", ")}`,
  );
}

export async function appendSettings({ topics, settings }: Project, members: Partial<SettingsChange>): Promise<void> {
  await topics.append({ settings: [settingsChange(members)] });
  await settings.catchUp();
}

/** Stores the given settings that differ, and names any replay, other than the one under way, that they call for. */
export async function storeSettings(project: Project, given: Partial<Settings>, replaying?: string): Promise<void> {
  const before = project.settings.state.current;
  const changed = (Object.entries(keptIn("project", given)) as [SettingName, unknown][]).filter(
    ([name, value]) => !isDeepStrictEqual(value, before[name]),
  );
  if (changed.length === 0) return;
  await appendSettings(project, {
    values: Object.fromEntries(changed.map(([name, value]) => [name, JSON.stringify(value)])),
  });
  for (const [name, value] of changed) {
    const { replay } = SETTINGS[name];
    if (!replay || replay === replaying) continue;
    const done = await project.topics.committed(replay, stageNamed(replay).inputs);
    if (!done.some(({ offset }) => offset > 0)) continue;
    const [was, is] = [before[name], value].map((each) => JSON.stringify(each));
    project.logger.warn(
      `--${flagName(name)} changes from ${was} to ${is}. To apply that to what is stored, run: gleaner replay ${replay}`,
    );
  }
}

/** Seeds from the operator, whose sites may therefore have private addresses. The URLs must be clean. */
export async function addSeeds(project: Project, given: Seed[]): Promise<void> {
  const seeds = given.filter((seed) => {
    const isErased = !redact("seeds", seed, project.topics.erasures);
    if (isErased) project.logger.warn(`The seed ${seed.url} is left out: it or its site was erased by gleaner forget.`);
    return !isErased;
  });
  for (let at = 0; at < seeds.length; at += SEEDS_PER_APPEND) {
    const some = seeds.slice(at, at + SEEDS_PER_APPEND);
    await trustSites(
      project,
      some.map(({ url }) => siteOf(url)),
    );
    await project.topics.append({ seeds: some });
  }
}

/** Lets sites that the operator named have private addresses. */
export async function trustSites(project: Project, sites: string[]): Promise<void> {
  const trustedSites = [...new Set(sites)].filter((site) => !project.settings.state.trusts(site));
  if (trustedSites.length > 0) await appendSettings(project, { trustedSites });
}

/** Has the frontier go over sites again. */
export async function requestRecrawl({ topics }: Project, sites: string[], over: Pass["over"]): Promise<void> {
  await topics.append({ "crawl-events": sites.map((site) => crawlEvent(site, { pass: { over, at: Date.now() } })) });
}

/** Takes up what a replay has parked and what had failed. */
export async function resumeSites({ topics }: Project, sites: string[]): Promise<void> {
  await topics.append({ "crawl-events": sites.map((site) => crawlEvent(site, { resumedAt: Date.now() })) });
}

/** A paused site gets no further request, and a crawl does not wait for it. */
export async function pauseSites({ topics }: Project, sites: string[], paused: boolean): Promise<void> {
  await topics.append({ "crawl-events": sites.map((site) => crawlEvent(site, { paused })) });
}
