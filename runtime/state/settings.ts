import { Erasures } from "../../schemas/erasures.ts";
import { BadRecord } from "../../schemas/errors.ts";
import type { SettingsChange } from "../../schemas/records/settings.ts";
import type { Setting } from "../../schemas/settings/define.ts";
import { DEFAULT_SETTINGS, keptIn, SETTING_LIST, type Settings } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";
import { namesHost } from "../../schemas/url-patterns.ts";
import type { Entry } from "../processor.ts";
import { Replay, type ReplayFilter } from "./replay.ts";
import type { ViewDefinition } from "./view.ts";

/** What the settings topic says. It is small, so every process folds it into memory from the start. */
export class ProjectSettings {
  founded: SettingsChange["founded"] = null;
  /** The stored values over this process's own. The object is replaced on every change, never altered. */
  current: Settings;
  sharingKey: string | null = null;
  readonly erasures = new Erasures();
  readonly #trustedSites = new Set<string>();
  readonly #replays = new Map<string, Replay>();

  constructor(local: Partial<Settings>) {
    this.current = { ...DEFAULT_SETTINGS, ...keptIn("folder", local), ...keptIn("never", local) };
  }

  fold({ value: { founded, values, trustedSites, erasure, sharingKey, replay }, offset }: Entry<"settings">): void {
    const changed = SETTING_LIST.flatMap(([name, { parser, kept }]) => {
      const json = values[name];
      return json !== undefined && kept === "project" ? [[name, storedValue(name, parser, json)]] : [];
    });
    this.founded ??= founded;
    this.sharingKey ??= sharingKey;
    this.erasures.salt = this.founded?.id ?? "";
    if (erasure) this.erasures.epoch = offset;
    for (const mark of erasure?.marks ?? []) this.erasures.marks.add(mark);
    if (changed.length > 0) this.current = { ...this.current, ...Object.fromEntries(changed) };
    for (const site of trustedSites) this.#trustedSites.add(site);
    if (!replay) return;
    this.#replays.set(replay.processor, new Replay(offset, replay, replay.part && this.replayOf(replay.processor)));
  }

  generation(processor: string): number {
    return this.replayOf(processor).generation;
  }

  replayOf(processor: string): Replay {
    return this.#replays.get(processor) ?? Replay.NONE;
  }

  /** Each replay that still counts: a processor's latest whole one, and those of a part since. */
  replays(): (ReplayFilter & { processor: string; generation: number })[] {
    const all = [];
    for (const [processor, latest] of this.#replays) {
      for (let replay: Replay | null = latest; replay; replay = replay.previous) {
        const { site = null, since = null } = replay.begun.part ?? {};
        all.push({ processor, generation: replay.generation, site, since });
      }
    }
    return all;
  }

  trusts(site: string): boolean {
    return this.#trustedSites.has(site);
  }

  /** Whether the operator seeded this URL's site, or allowed its host. */
  mayBePrivate(url: string): boolean {
    return this.trusts(siteOf(url)) || namesHost(this.current.allowHost, url);
  }
}

function storedValue(name: string, parser: Setting<unknown>["parser"], json: string): unknown {
  try {
    return parser.parse(JSON.parse(json));
  } catch {
    throw new BadRecord(`${json.slice(0, 200)} is no value for ${name}`);
  }
}

export function settingsView(local: Partial<Settings>): ViewDefinition<"settings", ProjectSettings> {
  return { name: "settings", version: 1, topics: ["settings"], tables: "", open: () => new ProjectSettings(local) };
}
