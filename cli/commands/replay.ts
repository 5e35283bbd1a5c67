import { stageNamed, storeSettings } from "../../operations/control.ts";
import { beginReplay, checkChoice, replayDeadLetters, replayedStages } from "../../operations/replay.ts";
import { inProject, runToEnd } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { choiceOf } from "../input/time.ts";
import { counted } from "../output/format.ts";
import { replayProgress } from "../output/progress.ts";
import { makeReport, printReport } from "../output/report.ts";
import { finishIndexing } from "./build-index.ts";
import { adviceOn, standingLetters } from "./dead-letters.ts";

export async function replay(what: string, flags: Flags): Promise<void> {
  const ofLetters = what === "dead-letters";
  if (!ofLetters) replayedStages(what);
  await inProject(flags, { access: "write" }, async (context) => {
    const { project, overrides, terminal } = context;
    const outset = { at: Date.now(), sites: [] };
    const choice = await choiceOf(project, flags);
    if (!ofLetters) checkChoice(what, choice);
    await storeSettings(project, overrides, what);
    if (!ofLetters) await beginReplay(project, what, choice);
    const replayed = ofLetters ? await replayDeadLetters(project, choice) : [what];
    const until = [...new Set(replayed.flatMap(replayedStages))];
    // Running workers do the work, since they have the cores and the models. This process does what none of them does.
    const isShared = project.settings.state.current.kafka.length > 0;
    const stages = !isShared && project.topics.log.reserve() ? until : [];
    const onLag = until.length > 0 && (await replayProgress(context, replayed.map(stageNamed), until));
    const standIn = isShared ? until : [];
    if (onLag && !(await runToEnd(context, { stages, standIn, until, onLag }))) return;
    printReport(context, await makeReport(context, outset));
    if (stages.length + standIn.length > 0) await finishIndexing(context);
    if (!ofLetters) return;
    const left = await standingLetters(project, choice.site);
    terminal.logger.info([`${counted(left.length, "dead letter")} left.`, ...adviceOn(left)].join(" "));
  });
}
