import { beginReplay, checkChoice, replayDeadLetters, replayedStages } from "../../topology/replaying.ts";
import { stageNamed, storeSettings } from "../../topology/steering.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { makeReport, printReport } from "../report.ts";
import { runToEnd } from "../running.ts";
import { counted } from "../wording.ts";
import { adviceOn, standingLetters } from "./dead-letters.ts";
import { finishIndexing } from "./index.ts";
import { choiceOf } from "./replay-choice.ts";
import { replayProgress } from "./replay-progress.ts";

export async function replay(what: string, flags: Flags): Promise<void> {
  const ofLetters = what === "dead-letters";
  if (!ofLetters) replayedStages(what);
  await inProject(flags, { access: "write" }, async (invocation) => {
    const { project, given, terminal } = invocation;
    const outset = { at: Date.now(), sites: [] };
    const choice = await choiceOf(project, flags);
    if (!ofLetters) checkChoice(what, choice);
    await storeSettings(project, given, what);
    if (!ofLetters) await beginReplay(project, what, choice);
    const replayed = ofLetters ? await replayDeadLetters(project, choice) : [what];
    const until = [...new Set(replayed.flatMap(replayedStages))];
    // Running workers do the work, since they have the cores and the models. This process does what none of them does.
    const isShared = project.settings.state.current.kafka.length > 0;
    const stages = !isShared && project.journal.log.reserve() ? until : [];
    const onSweep = until.length > 0 && (await replayProgress(invocation, replayed.map(stageNamed), until));
    const standIn = isShared ? until : [];
    if (onSweep && !(await runToEnd(invocation, { stages, standIn, until, onSweep }))) return;
    printReport(invocation, await makeReport(invocation, outset));
    if (stages.length + standIn.length > 0) await finishIndexing(invocation);
    if (!ofLetters) return;
    const left = await standingLetters(project, choice.site);
    terminal.logger.info([`${counted(left.length, "dead letter")} left.`, ...adviceOn(left)].join(" "));
  });
}
