// A crawl: tell the frontier what to do, run the stages until nothing is left to fetch, report, and finish the index.
import type { Changes, SiteSummary, Summary } from "../dataset/catalog/summary.ts";
import { keepingCatalog, summarise, watchChanges } from "../dataset/catalog/summary.ts";
import type { SiteStatus } from "../processors/frontier/status.ts";
import type { Project } from "../project/open.ts";
import { storeSettings } from "../project/settings.ts";
import { siteStatuses } from "../project/site-status.ts";
import { UserError } from "../schemas/errors.ts";
import type { Seed } from "../schemas/records/crawl.ts";
import { variableName } from "../schemas/settings/index.ts";
import { siteOf } from "../schemas/url.ts";
import type { StageDefinition } from "../topology/define.ts";
import { REQUIRED_STAGES, STAGES } from "../topology/graph.ts";
import type { RunPlan } from "../worker/run.ts";
import { withEnabled } from "../worker/run.ts";
import { finishIndex } from "./build-index.ts";
import type { OperationContext } from "./context.ts";
import { lockLog } from "./context.ts";
import { addSeeds, pauseSites, requestRecrawl, resumeSites } from "./control.ts";

/** `refresh` asks what has changed. `failed` only retries what had failed. */
export type RecrawlMode = "refresh" | "failed";

export interface CrawlRequest {
  /** With none, every site of the project that is not paused is resumed. */
  seeds: Seed[];
  recrawl?: RecrawlMode | undefined;
  /** The caller's own stages, which run and are waited for beside the built-in ones. */
  stages?: StageDefinition[];
  countChanges?: boolean;
  /** Gets the result before the index is finished, which can take long. Without it, no summary is made. */
  onResult?(result: CrawlResult): void;
}

export interface CrawlResult {
  summary: Summary;
  startedAt: number;
  before: SiteStatus[];
  /** By site, with `countChanges`. */
  changes?: Map<string, Changes> | undefined;
  /** A site that the crawl was asked for is blocked or unreachable. */
  hasTrouble: boolean;
}

/** Resolves to the error, if any, that left the vector index incomplete. The crawl's results stand all the same. */
export async function crawl(context: OperationContext, request: CrawlRequest): Promise<Error | null> {
  const { project } = context;
  const { seeds, stages, onResult } = request;
  lockLog(project);
  const [startedAt, before] = [Date.now(), await siteStatuses(project)];
  const seeded = new Set(seeds.map(({ url }) => siteOf(url)));
  const isAsked = ({ site }: { site: string }): boolean => seeded.size === 0 || seeded.has(site);
  await instructFrontier(context, request, before, isAsked);
  const countChanges = request.countChanges ? await watchChanges(project) : undefined;
  const running = context.run(crawlPlan(project, stages));
  await (onResult ? keepingCatalog(project, running) : running);
  if (onResult) {
    const [changes, summary] = [await countChanges?.(), await summarise(project)];
    onResult({ summary, startedAt, before, changes, hasTrouble: hasTrouble(summary.sites.filter(isAsked)) });
  }
  return finishIndex(context);
}

/** Does the work that the frontier already has, without resuming any site. */
export async function continueCrawl(context: OperationContext): Promise<void> {
  await context.run(crawlPlan(context.project));
  await finishIndex(context);
}

/** Runs the named stages, or those of a crawl, until the user stops them. */
export async function serve({ project, overrides, run }: OperationContext, named: StageDefinition[]): Promise<void> {
  const plan = named.length > 0 ? { stages: named } : { ...crawlPlan(project), until: undefined };
  for (const { name, enabledBy } of named) {
    if (enabledBy && !overrides[enabledBy]) throw new UserError(`The ${name} needs ${variableName(enabledBy)}.`);
  }
  lockLog(project);
  await storeSettings(project, overrides);
  const names = withEnabled(project, plan.stages).map(({ name }) => name);
  project.logger.info(`Running ${names.join(", ")} on ${project.topics.log.location}`);
  await run(plan);
}

/** With `--qdrant` the background stages run too, but the crawl does not wait for them. */
function crawlPlan({ settings }: Project, own: StageDefinition[] = []): RunPlan {
  const stages = settings.state.current.qdrant ? STAGES : REQUIRED_STAGES;
  return { stages: [...stages, ...own], until: [...REQUIRED_STAGES, ...own], optionalBackground: true };
}

async function instructFrontier(
  { project, overrides }: OperationContext,
  { seeds, recrawl }: CrawlRequest,
  sites: SiteStatus[],
  isAsked: (site: SiteStatus) => boolean,
): Promise<void> {
  if (seeds.length + sites.length === 0 && (await project.topics.bounds(["seeds"])).every(({ end }) => end === 0)) {
    throw new UserError("There is nothing to crawl. Give a URL, or a file of them with --seeds.");
  }
  const where = (test: (site: SiteStatus) => boolean): string[] => sites.filter(test).map(({ site }) => site);
  await storeSettings(project, overrides);
  if (recrawl) await requestRecrawl(project, where(isAsked), recrawl);
  if (recrawl === "failed") return;
  // What was denied before may be served to the user's own login or proxy.
  const hasAccess = overrides.cookies || overrides.headers || overrides.proxy;
  if (hasAccess) await requestRecrawl(project, where(isAsked), "denied");
  const resumed = where((site) => isAsked(site) || site.parked > 0);
  await resumeSites(project, resumed);
  // Only its own seed lifts the pause of a site.
  const unpaused = where((site) => site.paused && seeds.length > 0 && isAsked(site));
  await pauseSites(project, unpaused, false);
  await addSeeds(project, seeds);
}

/** Any long list of images has dead hosts, so those count only when the list gave nothing at all. */
function hasTrouble(sites: SiteSummary[]): boolean {
  const hosts = sites.filter(({ onlyImages }) => onlyImages);
  const isListDead = hosts.length > 0 && hosts.every(({ trouble }) => trouble);
  return isListDead || sites.some(({ trouble, onlyImages }) => trouble && !onlyImages);
}
