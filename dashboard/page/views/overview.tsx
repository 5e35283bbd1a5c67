import type { JSX } from "preact";
import type { Status, Totals } from "../../api.ts";
import { ActionButton, ReplayButton } from "../actions.tsx";
import { Alert, Heading } from "../components.tsx";
import { counted, numeral, perSecond } from "../format.ts";
import { FlowGraph, type StageState, stateOf } from "../graph.tsx";
import { linkTo, type ViewProps } from "../route.ts";

const TILES = [
  ["sites", "Sites", linkTo("sites")],
  ["pages", "Pages", linkTo("sites")],
  ["posts", "Posts", linkTo("posts")],
  ["images", "Images", linkTo("images")],
  ["duplicates", "Duplicates", linkTo("images", { only: "duplicates" })],
  ["faces", "Faces", linkTo("images", { only: "faces" })],
  ["rejections", "Left out", linkTo("rejections")],
  ["deadLetters", "Dead letters", linkTo("dead-letters")],
] as const;

const STATES: Record<StageState, string> = {
  holding: "holds the crawl",
  working: "working",
  waiting: "no worker",
  idle: "caught up",
  off: "not started",
};

export function Overview({ status, totals }: ViewProps): JSX.Element {
  return (
    <>
      <Heading title="Overview">{status && <span class="path">{status.project}</span>}</Heading>
      {status && <Notices status={status} totals={totals.value} />}
      <ul class="tiles">
        {TILES.map(([name, label, link]) => (
          <li key={name}>
            <a href={link} class={name === "deadLetters" && totals.value?.[name] ? "bad" : ""}>
              <span>{label}</span> <b>{totals.value ? numeral(totals.value[name]) : "…"}</b>
            </a>
          </li>
        ))}
      </ul>
      {status && <Alert message={totals.error} />}
      {status && (
        <section class="card flow" aria-label="Dataflow">
          <FlowGraph flow={status} />
          <p class="note">Dotted: outcomes and links, back to the frontier on {status.feedback}.</p>
        </section>
      )}
      {status && <Stages status={status} />}
    </>
  );
}

function Notices({ status, totals }: { status: Status; totals?: Totals }): JSX.Element {
  const isBehind = status.stages.some(({ lag, background }) => lag > 0 && !background);
  return (
    <>
      <Alert message={status.failure} />
      {status.held.map(({ topic, by }) => (
        <p key={topic} class="notice warn">
          Back-pressure holds {topic} until {by} catches up.
        </p>
      ))}
      {!status.isRunning && (isBehind || Boolean(totals?.unfinished)) && (
        <p class="notice">
          Work is waiting, and nothing is running. <ActionButton name="crawl">Resume the crawl</ActionButton>
        </p>
      )}
      {!status.isRunning && !isBehind && totals?.sites === 0 && (
        <p class="notice">This project is empty. Add seeds, and the crawl starts here.</p>
      )}
      {totals?.unexamined.map(({ cause, images }) => (
        <p key={cause} class="notice">
          {counted(images, "image")} not examined for faces: {cause}
        </p>
      ))}
    </>
  );
}

function Stages({ status }: { status: Status }): JSX.Element {
  return (
    <div class="card scrolls">
      <table aria-label="Processors">
        <thead>
          <tr>
            <th>Processor</th>
            <th>State</th>
            <th class="optional">Reads</th>
            <th class="figure optional">Workers</th>
            <th class="figure optional">Done</th>
            <th class="figure optional">Rate</th>
            <th class="figure">Lag</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {status.stages.map((stage) => (
            <tr key={stage.name}>
              <th scope="row">{stage.name}</th>
              <td>
                <span class={`badge ${stateOf(stage, status)}`}>{STATES[stateOf(stage, status)]}</span>
              </td>
              <td class="optional quiet">{stage.inputs.join(", ")}</td>
              <td class="figure optional">{stateOf(stage, status) === "off" ? "–" : numeral(stage.workers)}</td>
              <td class="figure optional">{numeral(stage.done)}</td>
              <td class="figure optional">{perSecond(stage.rate)}</td>
              <td class="figure">{numeral(stage.lag)}</td>
              <td class="action">{stage.replayable && <ReplayButton processor={stage.name} status={status} />}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
