import { z } from "zod";
import { parseSeedFile, type SeedFile } from "../connectors/seed-file.ts";
import { addUntrustedSeeds, pauseSites } from "../operations/control.ts";
import { continueCrawl, crawl } from "../operations/crawl.ts";
import { finishReplay, replayTarget, startReplay } from "../operations/replay.ts";
import type { Project } from "../project/open.ts";
import { usesKafka } from "../project/open.ts";
import { UserError } from "../schemas/errors.ts";
import { withoutCredentials } from "../schemas/seed.ts";
import { counted } from "../schemas/wording.ts";
import { planDownload } from "./download.ts";
import type { Job, JobRunner } from "./job-runner.ts";
import type { ProjectStats } from "./project-stats.ts";

type Action = (body: unknown) => Promise<string>;

function action<Body>(shape: z.ZodType<Body>, act: (body: Body) => Promise<string>): Action {
  return (body) => {
    const { data, error } = shape.safeParse(body);
    if (error) throw new UserError(`The request is malformed: ${z.prettifyError(error)}`);
    return act(data);
  };
}

/** Everything that the page can change. Each returns a sentence that says what happens now. */
export function createActions(project: Project, jobs: JobRunner, stats: ProjectStats): Record<string, Action> {
  const crawlOn = async (): Promise<string> =>
    (await jobs.addUnlessOthersRun({ name: "crawl", run: continueCrawl }))
      ? "The crawl has started here."
      : "The processors that are running take it from here.";

  return {
    seeds: action(z.object({ text: z.string() }), async ({ text }) => {
      const { seeds, cdns } = readSeeds(text);
      await addUntrustedSeeds(project, seeds);
      const note = cdns.length > 0 ? " Only a terminal can trust the hosts marked [CDN]." : "";
      return `Added ${counted(seeds.length, "seed")}. ${await crawlOn()}${note}`;
    }),

    pause: action(z.object({ site: z.string(), paused: z.boolean() }), async ({ site, paused }) => {
      if (!(await stats.hasSite(site))) throw new UserError(`The project has no site ${JSON.stringify(site)}`);
      await pauseSites(project, [site], paused);
      const message = paused
        ? `Paused ${site}. Requests on their way still finish.`
        : `Resumed ${site}. ${await crawlOn()}`;
      await stats.refreshSiteStatuses();
      return message;
    }),

    crawl: async () => {
      const job: Job = { name: "crawl", run: (context) => crawl(context, { seeds: [] }) };
      if (await jobs.addUnlessOthersRun(job)) return "The crawl has started here.";
      throw new UserError("Another process is already running the processors.");
    },

    replay: action(z.object({ processor: z.string() }), async ({ processor }) => {
      const started = await startReplay({ project, overrides: {} }, replayTarget(processor));
      if (started.until.length === 0) {
        throw new UserError("No dead letter can be replayed. What failed while fetching needs another crawl.");
      }
      const job: Job = { name: `replay of ${processor}`, run: (context) => finishReplay(context, started) };
      const isHere = await jobs.addUnlessOthersRun(job);
      // On Kafka the other workers may run only some of the stages.
      if (!isHere && usesKafka(project)) jobs.add(job);
      return `Replaying ${processor} ${isHere ? "here" : "in the processors that are running"}.`;
    }),

    export: action(z.record(z.string(), z.string()), async (asked) => `Downloading ${planDownload(asked).name}.`),

    stop: async () => {
      if (jobs.job === null) throw new UserError("The dashboard runs nothing itself. Stop a command in its terminal.");
      await jobs.stop();
      return "Stopped. Nothing is lost.";
    },
  };
}

/** Read as a seed file, but all or nothing, so that the text can be fixed and sent again. */
function readSeeds(text: string): SeedFile {
  const file = parseSeedFile(text);
  const [[bad], [ignored]] = [file.bad, file.ignored];
  if (bad) {
    const shown = JSON.stringify(withoutCredentials(bad.text).slice(0, 200));
    throw new UserError(`Line ${bad.line}, ${shown}, cannot be crawled: ${bad.problem}. Nothing was added.`);
  }
  if (ignored) throw new UserError(`Line ${ignored.line}: ${ignored.problem}. Nothing was added.`);
  if (file.seeds.length === 0) throw new UserError("There is no seed to add. Give one URL a line.");
  return file;
}
