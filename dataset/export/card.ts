import manifest from "../../package.json" with { type: "json" };
import { REASONS, type Reason } from "../../schemas/reasons.ts";
import { flagName, type SettingName } from "../../schemas/settings/index.ts";
import { rejectionCounts } from "../rows/rejections.ts";
import { FORMATS } from "./format-list.ts";
import { escapeMarkdown } from "./formats/markdown.ts";
import { type ExportPlan, fileName } from "./plan.ts";
import type { Selection } from "./selection.ts";
import { OMISSIONS, type Period } from "./selection.ts";

/** The settings that affect a dataset. Others may name hosts, files or people, which a card must not reveal. */
const SHOWN_SETTINGS: SettingName[] = [
  ...(["keywords", "match", "about", "depth", "maxPages", "maxPosts", "maxImages", "images"] as const),
  ...(["minImageSide", "maxImageMegabytes", "maxImageMegapixels"] as const),
  ...(["minFaceScore", "minFaceSide", "maxFaceYaw", "maxFacePitch"] as const),
];

const SHARED =
  "Made with `--share`: authors, mentions, quoted names, ids, sites and URLs are keyed hashes; e-mail addresses and " +
  "phone numbers are masked; faces that were found are blurred, and image metadata is stripped. " +
  "**This does not guarantee anonymity.** The text and the pictures can still identify people, and a search for a " +
  "sentence can find its source.";
const UNSHARED = "Names, addresses, faces and image metadata are as the sites showed them. They may identify people.";

/** A `README.md` that says what a finished export holds, in the form that the Hugging Face Hub reads. */
export function datasetCard(selection: Selection): string {
  const { plan, stats, sharing } = selection;
  const sources = [...stats.sources].map(([site, { rows, written, fetched }]) => [
    escapeMarkdown(sharing?.site(site) ?? site),
    String(rows),
    days(written),
    days(fetched),
  ]);
  const omitted = [...stats.omitted].map(([cause, count]) => [cause, String(count), OMISSIONS[cause]]);
  const sections = [
    frontMatter(plan),
    `# ${plan.what[0]?.toUpperCase()}${plan.what.slice(1)} from forums and blogs`,
    `Exported by gleaner ${manifest.version} on ${day(new Date().toISOString())}. Format: ${FORMATS[plan.format].title}. ` +
      `Count of ${plan.what}: ${stats.rows}.`,
    "## Sources",
    table(["Site", "Rows", "Written", "Fetched"], sources.sort()),
    "## Settings",
    table(["Setting", "Value"], settingsOf(selection)),
    "## Left out of this export",
    table(["Cause", "Count", "Meaning"], omitted),
    "## Left out by the crawl",
    table(["Reason", "URLs", "Meaning"], rejectionsOf(selection)),
    "## Privacy and rights",
    sharing ? SHARED : UNSHARED,
    "The texts and pictures belong to their authors. This export grants no licence to them.",
  ];
  return `${sections.join("\n\n")}\n`;
}

function frontMatter(plan: ExportPlan): string {
  const { format } = plan;
  const isTable = ["jsonl", "csv", "parquet"].includes(format);
  const files = isTable ? fileName(plan) : format === "webdataset" && "*.tar";
  const configs = files ? `configs:\n  - config_name: default\n    data_files: "${files}"\n` : "";
  return `---\nlicense: unknown\ntags:\n  - gleaner\n${configs}---`;
}

function settingsOf({ project, catalog, plan, sharing }: Selection): string[][] {
  const { sites, since, before, keywords } = plan.filter;
  const moment = (time: number | undefined): string | null =>
    time === undefined ? null : new Date(time).toISOString();
  const values: [string, unknown][] = [
    ...SHOWN_SETTINGS.map((name): [string, unknown] => [
      `crawl --${flagName(name)}`,
      project.settings.state.current[name],
    ]),
    ["export --faces", catalog.faces],
    ["export --site", sites.map((site) => sharing?.site(site) ?? site)],
    ["export --since", moment(since)],
    ["export --until", moment(before && before - 1)],
    ["export --keywords", keywords],
    ["export --chunk-size", plan.what === "chunks" ? plan.chunkSize : null],
    ["export --chunk-overlap", plan.what === "chunks" ? plan.chunkOverlap : null],
  ];
  return values.map(([name, value]) => [`\`${name}\``, escapeMarkdown([value].flat().join(", "))]).filter(([, v]) => v);
}

function rejectionsOf({ catalog, plan }: Selection): string[][] {
  const { sites } = plan.filter;
  const counts = new Map<Reason, number>();
  for (const { site, reason, count } of rejectionCounts(catalog)) {
    if (sites.length === 0 || sites.includes(site)) counts.set(reason, (counts.get(reason) ?? 0) + count);
  }
  return [...counts].map(([reason, count]) => [reason, String(count), REASONS[reason]]);
}

function table(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return "Nothing.";
  return [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const day = (date: string): string => date.slice(0, 10);
const days = ({ first, last }: Period): string => (first ? `${day(first)} to ${day(last)}` : "unknown");
