import { summarise } from "../../dataset/summary.ts";
import type { Choice } from "../../runtime/replay.ts";
import { UserError } from "../../schemas/errors.ts";
import { siteNamed } from "../../schemas/url.ts";
import type { Project } from "../../topology/project.ts";
import { siteNames } from "../../topology/sites.ts";
import type { Flags } from "../given.ts";
import { lengthMs } from "../interval.ts";

/** A record holds no time further back. */
const MOST_AGE_MS = 8e15;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** Reads `--site` and `--since`. A site that the project lacks is refused, or a slip would quietly choose nothing. */
export async function choiceOf(project: Project, flags: Flags): Promise<Choice> {
  const since = typeof flags.since === "string" ? sinceOf(flags.since.trim(), Date.now()) : null;
  if (typeof flags.site !== "string") return { site: null, since };
  const site = siteNamed(flags.site) ?? flags.site;
  const crawled = await siteNames(project);
  // Only the catalog knows of sites that were imported, and it may take long to fold.
  const known = crawled.includes(site) ? crawled : (await summarise(project)).sites.map((each) => each.site);
  if (known.includes(site)) return { site, since };
  const some = `${known.slice(0, 10).join(", ")}${known.length > 10 ? " and more" : ""}`;
  throw new UserError(`This project has no site "${site}". It has: ${some || "none"}`);
}

export function sinceOf(text: string, now: number): number {
  const age = /[a-z]$/.test(text) ? lengthMs(text) : Number.NaN;
  if (age < MOST_AGE_MS) return now - age;
  const [, day = "", clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
  // Date.parse takes the 30th of February for a day in March.
  if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new UserError(`--since is "${text}": expected 2027-01-31, 2027-01-31T08:00Z, or an age such as 90m, 12h or 7d`);
}
