import { Graph, layout } from "@dagrejs/dagre";
import type { Flow } from "../api.ts";

export const NODE = { width: 122, height: 58 };
const LETTER_WIDTH = 6.1;

type Point = { x: number; y: number };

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
  places: Map<string, Point>;
  wires: Wire[];
}

/** A wire for each topic that one stage writes and another reads. The stages are listed in the order of the flow. */
export function draw({ stages, feedback }: Flow, direction: "LR" | "TB"): Drawing {
  const links = stages.flatMap((from, fromAt) =>
    stages.flatMap((to, toAt) =>
      from.outputs
        .filter((topic) => from !== to && to.inputs.includes(topic))
        .map((topic) => ({ from: from.name, to: to.name, topic, isFeedback: topic === feedback && toAt < fromAt })),
    ),
  );
  const graph = new Graph({ multigraph: true });
  graph.setGraph({
    rankdir: direction,
    ranksep: direction === "LR" ? 14 : 30,
    nodesep: 34,
    edgesep: 14,
    marginx: 6,
    marginy: 8,
  });
  for (const { name } of stages) graph.setNode(name, { ...NODE });
  for (const { from, to, topic, isFeedback } of links) {
    const label = isFeedback
      ? { weight: 1 }
      : { width: topic.length * LETTER_WIDTH, height: 14, labelpos: "c", weight: 4 };
    graph.setEdge(from, to, label, topic);
  }
  layout(graph);
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    places: new Map(stages.map(({ name }) => [name, graph.node(name)])),
    wires: links.map((link) => {
      const { points, x = 0, y = 0 } = graph.edge(link.from, link.to, link.topic);
      return { ...link, x, y, path: curveThrough(points) };
    }),
  };
}

/** Rounds each corner between the midpoints of its two sides. */
function curveThrough(points: Point[]): string {
  const middle = (a: Point, b: Point): string => `${(a.x + b.x) / 2} ${(a.y + b.y) / 2}`;
  return points
    .map((point, at) => {
      const [before, after, here] = [points[at - 1], points[at + 1], `${point.x} ${point.y}`];
      if (!before || !after) return `${before ? "L" : "M"}${here}`;
      return `L${middle(before, point)}Q${here} ${middle(point, after)}`;
    })
    .join("");
}
