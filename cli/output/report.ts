// The summary that `crawl`, `replay`, `import` and `status` print.
import { relative, resolve } from "node:path";
import type { SiteSummary, Summary } from "../../dataset/catalog/summary.ts";
import { type Changes, NO_CHANGES } from "../../dataset/catalog/summary.ts";
import type { CrawlResult } from "../../operations/crawl.ts";
import type { Project } from "../../project/open.ts";
import { sumOf } from "../../runtime/flow/lag.ts";
import type { Reason } from "../../schemas/reasons.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { counted, figure } from "../../schemas/wording.ts";
import type { CommandContext } from "../context.ts";
import { duration, quoted, table } from "./format.ts";
import { printable } from "./terminal.ts";

export interface Report extends Summary {
  /** The speed is that of this run, and null where it fetched nothing. */
  sites: (SiteSummary & { pagesPerSecond: number | null; changes?: Changes })[];
  seconds: number | null;
  data: string;
  log: string;
  blobs: string;
}

export function makeReport(
  project: Project,
  { summary, startedAt, ...result }: Pick<CrawlResult, "summary"> & Partial<CrawlResult>,
): Report {
  const before = new Map(result.before?.map(({ site, pages }) => [site, pages]));
  const speedOf = ({ site, pages, lastFetchAt }: SiteSummary): number | null => {
    const fetched = pages - (before.get(site) ?? 0);
    return startedAt && fetched > 0 && lastFetchAt > startedAt
      ? +((fetched * 1000) / (lastFetchAt - startedAt)).toFixed(2)
      : null;
  };
  return {
    ...summary,
    sites: summary.sites.map((site) => ({
      ...site,
      pagesPerSecond: speedOf(site),
      changes: result.changes && (result.changes.get(site.site) ?? NO_CHANGES),
    })),
    seconds: startedAt ? (Date.now() - startedAt) / 1000 : null,
    data: resolve(project.settings.state.current.data),
    log: project.topics.log.location,
    blobs: project.blobStore,
  };
}

export function printReport({ json }: CommandContext, report: Report): void {
  console.log(json ? JSON.stringify(report, null, 2) : reportLines(report).join("\n"));
}

export function reportLines(report: Report): string[] {
  const { seconds, unexamined } = report;
  const sites = withImageHostsJoined(report.sites);
  const near = (path: string): string => (`${path}/`.startsWith(`${resolve()}/`) ? relative(".", path) || "." : path);
  const dataFlag = report.data === resolve(DEFAULT_SETTINGS.data) ? "" : ` --data ${quoted(near(report.data))}`;
  const [heading = "", ...rows] = table(
    [
      ["site", "state", "pages", "posts", "images", "duplicates", "faces", ...(seconds === null ? [] : ["pages/s"])],
      ...sites.map((site) => [
        ...[site.site, site.state],
        ...[site.pages, site.posts, site.images, site.duplicates, site.faces].map(figure),
        ...(seconds === null ? [] : [site.pagesPerSecond?.toFixed(1) ?? "-"]),
      ]),
    ],
    2,
  );
  const notes = [
    ...leftOut(report.rejections).map((note) => `Seeds and records ${note}`),
    ...unexamined.map(
      ({ cause, images }) =>
        `${counted(images, "image")} not examined for faces: ${cause}\n` +
        `  Once the model can be had, this completes them: gleaner replay detector${dataFlag}`,
    ),
  ];
  return [
    ...(sites.length > 0 ? [heading] : ["No sites yet."]),
    ...sites.flatMap((site, at) => [rows[at] ?? "", ...notesOn(site).map((note) => `  ${printable(note)}`)]),
    "",
    ...notes,
    `${seconds === null ? "The" : `Took ${duration(seconds * 1000)}. The`} results are in ${near(report.data)}` +
      `${resolve(report.log).startsWith(report.data) ? "" : ` and ${report.log}`}, with image files in ${near(report.blobs)}/cas.`,
    `Read them with: gleaner export posts${dataFlag}   (or images, pages, rejections)`,
  ];
}

function notesOn({ trouble, limits, waiting, parked, failed, rejections, state, changes }: Row): string[] {
  return [
    ...(trouble ? [`${trouble.reason}: ${trouble.detail}`] : []),
    ...(changes
      ? [
          `posts: ${Object.entries(changes)
            .map(([what, count]) => `${figure(count)} ${what}`)
            .join(", ")}`,
        ]
      : []),
    ...(limits.length > 0
      ? [`stopped at ${limits.map((limit) => `--${limit}`).join(" and ")}, with ${counted(waiting, "URL")} waiting`]
      : []),
    ...(state === "crawling" ? [`${counted(waiting, "URL")} waiting`] : []),
    ...(state === "paused"
      ? [`${counted(waiting, "URL")} waiting, until "gleaner crawl" is given the site's URL`]
      : []),
    ...(parked > 0 ? [`${counted(parked, "URL")} found by a replay, which the next crawl fetches`] : []),
    ...(failed > 0 ? [`${counted(failed, "URL")} failed, which "gleaner crawl" tries again`] : []),
    ...leftOut(rejections),
  ];
}

function leftOut(rejections: Summary["rejections"]): string[] {
  const counts = Object.entries(rejections).map(([reason, count]) => `${reason} ${figure(count)}`);
  return counts.length > 0 ? [`left out: ${counts.join(", ")}`] : [];
}

type Row = Report["sites"][number];

const MAX_LISTED = 3;
const SUMMED = ["pages", "posts", "images", "duplicates", "faces", "waiting", "parked", "failed"] as const;

/** The sites as a table shows them: the many hosts of a list of images make one row. */
function withImageHostsJoined(sites: Row[]): Row[] {
  const hosts = sites.filter(({ onlyImages }) => onlyImages);
  const [first] = hosts;
  if (!first || hosts.length <= MAX_LISTED) return sites;
  const rejections: Row["rejections"] = {};
  for (const [reason, count] of hosts.flatMap((host) => Object.entries(host.rejections) as [Reason, number][])) {
    rejections[reason] = (rejections[reason] ?? 0) + count;
  }
  const inState = (state: Row["state"]): Row["state"] | undefined => hosts.find((host) => host.state === state)?.state;
  const joined: Row = {
    ...first,
    ...Object.fromEntries(SUMMED.map((name) => [name, sumOf(hosts, (host) => host[name])])),
    site: `images on ${counted(hosts.length, "host")}`,
    state: inState("crawling") ?? inState("limited") ?? inState("complete") ?? first.state,
    limits: [...new Set(hosts.flatMap(({ limits }) => limits))],
    trouble: null,
    changes: undefined,
    rejections,
  };
  return [...sites.filter(({ onlyImages }) => !onlyImages), joined];
}
