import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Flow, FlowStage } from "../api.ts";
import { draw } from "./graph-layout.ts";
import { brief, perSecond } from "./wording.ts";

const NARROW = matchMedia("(max-width: 960px)");

export type StageState = "holding" | "working" | "waiting" | "idle" | "off";

export function stateOf({ name, lag, rate, workers, background }: FlowStage, { held }: Flow): StageState {
  if (held.some(({ by }) => by === name)) return "holding";
  if (rate > 0) return "working";
  if (lag === 0) return "idle";
  if (background) return "off";
  return workers > 0 ? "working" : "waiting";
}

export function FlowGraph({ flow }: { flow: Flow }): JSX.Element {
  const [isNarrow, setNarrow] = useState(NARROW.matches);
  useEffect(() => {
    const follow = (): void => setNarrow(NARROW.matches);
    NARROW.addEventListener("change", follow);
    return () => NARROW.removeEventListener("change", follow);
  }, []);
  const shape = flow.stages.map(({ name }) => name).join();
  const { width, height, places, wires } = useMemo(() => draw(flow, isNarrow ? "TB" : "LR"), [shape, isNarrow]);
  const isMoving = (name: string): boolean => flow.stages.some((stage) => stage.name === name && stage.rate > 0);

  return (
    <svg class="graph" viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: width * 1.1 }} role="img">
      <title>The processors and the topics between them. The table below has the same figures.</title>
      <marker
        id="arrow"
        viewBox="0 0 8 8"
        refX="8"
        refY="4"
        markerWidth="8"
        markerHeight="8"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 .5 8 4 0 7.5z" />
      </marker>
      {wires.map(({ from, to, topic, isFeedback, path, x, y }) => {
        const isHeld = flow.held.some((held) => held.topic === topic);
        const state = isHeld ? "held" : isMoving(from) && isMoving(to) ? "moving" : "";
        return (
          <g key={`${from} ${to} ${topic}`} class={`wire ${isFeedback ? "feedback" : ""} ${state}`}>
            <path d={path} marker-end="url(#arrow)" />
            {!isFeedback && (
              <text x={x} y={y - (isNarrow ? -3 : 6)}>
                {topic}
              </text>
            )}
          </g>
        );
      })}
      {flow.stages.map((stage) => {
        const { x = 0, y = 0, width = 0, height = 0 } = places.get(stage.name) ?? {};
        const corner = `translate(${x - width / 2} ${y - height / 2})`;
        return (
          <g key={stage.name} class={`stage ${stateOf(stage, flow)}`} transform={corner}>
            <rect {...{ width, height }} rx="10" />
            <text class="name" x="11" y="24">
              {stage.name}
            </text>
            <text class="rate" x="11" y="45">
              {perSecond(stage.rate)}
            </text>
            <text class="lag" x={width - 11} y="45">
              lag {brief(stage.lag)}
            </text>
          </g>
        );
      })}
    </svg>
  );
}
