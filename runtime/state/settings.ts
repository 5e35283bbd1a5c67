import { Erasures } from "../../schemas/erasures.ts";
import { BadRecord } from "../../schemas/errors.ts";
import type { Subject } from "../../schemas/records/rejections.ts";
import type { SettingsChange } from "../../schemas/records/settings.ts";
import type { Setting } from "../../schemas/settings/define.ts";
import { DEFAULT_SETTINGS, keptIn, SETTING_LIST, type Settings } from "../../schemas/settings/index.ts";
import type { Entry } from "../processor.ts";
import { EVERYTHING, matchesFilter, Replay } from "./replay.ts";
import type { ViewDefinition } from "./view.ts";

/** What the settings topic says. It is small, so every process folds it into memory from the start. */
export class ProjectSettings {
  founded: SettingsChange["founded"] = null;
  /** The stored values over this process's own. The object is replaced on every change, never altered. */
  current: Settings;
  sharingKey: string | null = null;
  readonly erasures = new Erasures();
  /** The sites that the operator seeded. */
  readonly trustedSites = new Set<string>();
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
    if (erasure) this.erasures.revision = offset;
    for (const mark of erasure?.marks ?? []) this.erasures.marks.add(mark);
    if (changed.length > 0) this.current = { ...this.current, ...Object.fromEntries(changed) };
    for (const site of trustedSites) this.trustedSites.add(site);
    if (!replay) return;
    this.#replays.set(replay.processor, new Replay(offset, replay, replay.part && this.replayOf(replay.processor)));
  }

  generation(processor: string): number {
    return this.replayOf(processor).generation;
  }

  replayOf(processor: string): Replay {
    return this.#replays.get(processor) ?? Replay.NONE;
  }

  /** Whether a replay that began after a dead letter's generation has taken up its subject. */
  hasReplayed(processor: string, generation: number, subject: Pick<Subject, "site" | "fetchedAt"> | null): boolean {
    for (let replay: Replay | null = this.replayOf(processor); replay; replay = replay.previous) {
      if (replay.generation > generation && matchesFilter(subject, replay.record.part ?? EVERYTHING)) return true;
    }
    return false;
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
