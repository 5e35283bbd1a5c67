import { Graph, layout } from "@dagrejs/dagre";
import type { Flow } from "../api.ts";

/** Widths are reckoned from the number of letters, in a wide font. */
const boxOf = (name: string): Size => ({ width: Math.max(116, 22 + name.length * 8.8), height: 60 });
const labelOf = (topic: string): Size => ({ width: topic.length * 6.2, height: 14 });

type Point = { x: number; y: number };
type Size = { width: number; height: number };
type Direction = "LR" | "TB";

export interface Wire extends Point {
  from: string;
  to: string;
  topic: string;
  /** It closes the cycle. */
  isFeedback: boolean;
  path: string;
}

export interface Drawing {
  width: number;
  height: number;
  /** The centre of each stage. */
  places: Map<string, Point & Size>;
  wires: Wire[];
}

/** A wire for each topic that one stage writes and another reads. The stages are listed in the order of the flow. */
export function draw({ stages, feedback }: Flow, direction: Direction): Drawing {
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
    places: new Map(stages.map(({ name }) => [name, graph.node(name)])),
    wires: links.map((link) => {
      const { points, x = 0, y = 0 } = graph.edge(link.from, link.to, link.topic);
      const [from, to] = [graph.node(link.from), graph.node(link.to)];
      const between: Point[] = points.slice(1, -1);
      const reach = link.isFeedback ? 0.36 : 0.14;
      const start = portOf(from, between[0] ?? to, direction, reach);
      const end = portOf(to, between.at(-1) ?? from, direction, reach);
      // Across the page, a wire runs level beneath its label.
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
      const way = [start, ...between.flatMap(level)];
      const turn = link.isFeedback && turnInto(to, way.at(-1) ?? start, direction);
      return {
        ...link,
        x,
        y,
        path: turn ? curveThrough(way, direction) + turn : curveThrough([...way, end], direction),
      };
    }),
  };
}

/** Where a wire meets a box: on the side that faces `toward`, off its middle by at most `reach` of its length. */
function portOf({ x, y, width, height }: Point & Size, toward: Point, direction: Direction, reach: number): Point {
  const near = (offset: number, side: number): number => Math.sign(offset) * Math.min(Math.abs(offset), side * reach);
  return direction === "LR"
    ? { x: x + (Math.sign(toward.x - x) * width) / 2, y: y + near(toward.y - y, height) }
    : { x: x + near(toward.x - x, width), y: y + (Math.sign(toward.y - y) * height) / 2 };
}

/** Enters a box by its flank, clear of the wires that leave it. Null when `from` is too nearly in line with the box. */
function turnInto({ x, y, width, height }: Point & Size, from: Point, direction: Direction): string | null {
  const [offset, side] = direction === "LR" ? [from.y - y, height] : [from.x - x, width];
  if (Math.abs(offset) < side / 2 + 16) return null;
  const flank = (Math.sign(offset) * side) / 2;
  return direction === "LR" ? `Q${x} ${from.y} ${x} ${y + flank}` : `Q${from.x} ${y} ${x + flank} ${y}`;
}

/** It passes each point in the direction of the flow. */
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
