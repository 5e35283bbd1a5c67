// The dataflow as an SVG graph. Dagre positions the processors and labels, and the edges are drawn here as curves.
import { Graph, layout } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Flow, FlowStage } from "../api.ts";
import { compact, perSecond } from "./format.ts";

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
  const { width, height, boxes, edges } = useMemo(() => draw(flow, isNarrow ? "TB" : "LR"), [shape, isNarrow]);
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
      {edges.map(({ from, to, topic, isFeedback, path, x, y }) => {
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
        const { x = 0, y = 0, width = 0, height = 0 } = boxes.get(stage.name) ?? {};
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
              lag {compact(stage.lag)}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

/** Widths are estimated from the number of letters, assuming a wide font. */
const boxOf = (name: string): Size => ({ width: Math.max(116, 22 + name.length * 8.8), height: 60 });
const labelOf = (topic: string): Size => ({ width: topic.length * 6.2, height: 14 });

type Point = { x: number; y: number };
type Size = { width: number; height: number };
type Direction = "LR" | "TB";

interface Edge extends Point {
  from: string;
  to: string;
  topic: string;
  /** It closes the cycle. */
  isFeedback: boolean;
  path: string;
}

interface Drawing {
  width: number;
  height: number;
  /** The centre of each stage. */
  boxes: Map<string, Point & Size>;
  edges: Edge[];
}

/** An edge for each topic that one stage writes and another reads. `stages` must be in the order of the flow. */
function draw({ stages, feedback }: Flow, direction: Direction): Drawing {
  const links = stages.flatMap((from, fromAt) =>
    stages.flatMap((to, toAt) =>
      from.outputs
        .filter((topic) => from !== to && to.inputs.includes(topic))
        .map((topic) => ({ from: from.name, to: to.name, topic, isFeedback: topic === feedback && toAt < fromAt })),
    ),
  );
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: direction, ranksep: 40, nodesep: 30, edgesep: 22, marginx: 4, marginy: 10 });
  for (const { name } of stages) graph.setNode(name, boxOf(name));
  for (const { from, to, topic, isFeedback } of links) {
    graph.setEdge(from, to, { ...labelOf(isFeedback ? "." : topic), labelpos: "c", weight: isFeedback ? 1 : 4 }, topic);
  }
  layout(graph);
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    boxes: new Map(stages.map(({ name }) => [name, graph.node(name)])),
    edges: links.map((link) => {
      const { points, x = 0, y = 0 } = graph.edge(link.from, link.to, link.topic);
      const [from, to] = [graph.node(link.from), graph.node(link.to)];
      const between: Point[] = points.slice(1, -1);
      const reach = link.isFeedback ? 0.36 : 0.14;
      const start = portOf(from, between[0] ?? to, direction, reach);
      const end = portOf(to, between.at(-1) ?? from, direction, reach);
      // In the left-to-right layout, an edge runs horizontally beneath its label.
      const half =
        direction === "LR"
          ? (labelOf(link.topic).width / 2) * Math.sign(to.x - from.x) * (link.isFeedback ? 0.6 : 1)
          : 0;
      const level = (point: Point): Point[] =>
        point.x === x && point.y === y
          ? [
              { x: x - half, y },
              { x: x + half, y },
            ]
          : [point];
      const waypoints = [start, ...between.flatMap(level)];
      const turn = link.isFeedback && turnInto(to, waypoints.at(-1) ?? start, direction);
      return {
        ...link,
        x,
        y,
        path: turn ? curveThrough(waypoints, direction) + turn : curveThrough([...waypoints, end], direction),
      };
    }),
  };
}

/** Where an edge meets a box: on the side that faces `toward`, off its middle by at most `reach` of its length. */
function portOf({ x, y, width, height }: Point & Size, toward: Point, direction: Direction, reach: number): Point {
  const near = (offset: number, side: number): number => Math.sign(offset) * Math.min(Math.abs(offset), side * reach);
  return direction === "LR"
    ? { x: x + (Math.sign(toward.x - x) * width) / 2, y: y + near(toward.y - y, height) }
    : { x: x + near(toward.x - x, width), y: y + (Math.sign(toward.y - y) * height) / 2 };
}

/** Enters a box from the side, clear of its outgoing edges. Null when `from` is too nearly in line with the box. */
function turnInto({ x, y, width, height }: Point & Size, from: Point, direction: Direction): string | null {
  const [offset, side] = direction === "LR" ? [from.y - y, height] : [from.x - x, width];
  if (Math.abs(offset) < side / 2 + 16) return null;
  const border = (Math.sign(offset) * side) / 2;
  return direction === "LR" ? `Q${x} ${from.y} ${x} ${y + border}` : `Q${from.x} ${y} ${x + border} ${y}`;
}

/** A Bézier path whose tangent at each point is the direction of the flow. */
function curveThrough(points: Point[], direction: Direction): string {
  return points
    .map(({ x, y }, at) => {
      const last = points[at - 1];
      if (!last) return `M${x} ${y}`;
      const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
      return `C${direction === "LR" ? `${midX} ${last.y} ${midX} ${y}` : `${last.x} ${midY} ${x} ${midY}`} ${x} ${y}`;
    })
    .join("");
}
