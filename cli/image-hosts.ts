import { total } from "../runtime/lag.ts";
import type { Reason } from "../schemas/reasons/index.ts";
import type { Report } from "./report.ts";
import { counted } from "./wording.ts";

type Row = Report["sites"][number];

const MOST_LISTED = 3;
const SUMMED = ["pages", "posts", "images", "duplicates", "faces", "waiting", "parked", "failed"] as const;

/** The sites as a table shows them: the many hosts of a list of images make one row. */
export function withImageHostsJoined(sites: Row[]): Row[] {
  const hosts = sites.filter(({ onlyImages }) => onlyImages);
  const [first] = hosts;
  if (!first || hosts.length <= MOST_LISTED) return sites;
  const rejections: Row["rejections"] = {};
  for (const [reason, count] of hosts.flatMap((host) => Object.entries(host.rejections) as [Reason, number][])) {
    rejections[reason] = (rejections[reason] ?? 0) + count;
  }
  const inState = (state: Row["state"]): Row["state"] | undefined => hosts.find((host) => host.state === state)?.state;
  const joined: Row = {
    ...first,
    ...Object.fromEntries(SUMMED.map((name) => [name, total(hosts, (host) => host[name])])),
    site: `images on ${counted(hosts.length, "host")}`,
    state: inState("crawling") ?? inState("limited") ?? inState("complete") ?? first.state,
    limits: [...new Set(hosts.flatMap(({ limits }) => limits))],
    trouble: null,
    changes: undefined,
    rejections,
  };
  return [...sites.filter(({ onlyImages }) => !onlyImages), joined];
}
