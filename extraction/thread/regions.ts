import type { Region } from "../draft.ts";
import type { Node } from "../html/tree.ts";

/** A header that is not wrapped with its post lies at most this many siblings before it. */
const HEADER_SIBLINGS = 4;

/** For each of some nodes in document order, its highest ancestor that holds no other of them. */
export function wrappersOf(nodes: Node[]): Node[] {
  return nodes.map((node, at) => {
    const [before, after] = [nodes[at - 1], nodes[at + 1]];
    let top = node;
    while (top.parent && !(before && top.parent.contains(before)) && !(after && top.parent.contains(after)))
      top = top.parent;
    return top;
  });
}

const regionIn = (top: Node, body: Node): Region => ({ body, start: top.index, end: top.end });

function siblingBefore(node: Node): Node | undefined {
  let before = node.tree.nodes[node.index - 1];
  while (before && before.depth > node.depth) before = before.parent ?? undefined;
  return before?.depth === node.depth ? before : undefined;
}

/** Where each of the few siblings before a node starts, nearest first, going back no further than `floor`. */
function startsBefore(node: Node, floor: number): number[] {
  const starts: number[] = [];
  for (let before = siblingBefore(node); before && before.index >= floor; before = siblingBefore(before)) {
    if (starts.push(before.index) === HEADER_SIBLINGS) break;
  }
  return starts;
}

/**
 * The region of each body. Tables often put a post's header in the row above, so if most wrappers fail `isComplete`,
 * each region also includes the siblings before it.
 */
export function regionsOf(bodies: Node[], isComplete: (region: Region) => boolean): Region[] {
  const wrappers = wrappersOf(bodies);
  const heights = wrappers.map((top, at) => (bodies[at] as Node).depth - top.depth);
  const usual = heights.toSorted((a, b) => a - b)[(heights.length - 1) >> 1] ?? 0;
  const regions = wrappers.map((top, at) => {
    const body = bodies[at] as Node;
    // An opening post apart from the replies has no neighbour to stop its wrapper from including the page's header.
    const tight =
      (heights[at] as number) > usual + 1
        ? body.closest((node) => node === top || isComplete(regionIn(node, body)))
        : top;
    return regionIn(tight ?? top, body);
  });
  if (regions.filter(isComplete).length * 2 > regions.length) return regions;
  const starts = wrappers.map((top, at) => startsBefore(top, wrappers[at - 1]?.end ?? 0));
  if (starts[1] && wrappers[0]?.parent === wrappers[1]?.parent) starts[0]?.splice(starts[1].length);
  return regions.map((region, at) => ({ ...region, start: starts[at]?.at(-1) ?? region.start }));
}

/** The region of a page's only post: the nearest ancestor that passes `isComplete`. */
export function loneRegion(body: Node, isComplete: (region: Region) => boolean): Region {
  return regionIn(body.closest((top) => isComplete(regionIn(top, body)), 12) ?? body.parent ?? body, body);
}

/** The first node of a region, outside its body, that passes a test. */
export function findAround({ body, start, end }: Region, test: (node: Node) => boolean): Node | undefined {
  for (let at = start; at < end; at++) {
    if (at === body.index) at = body.end - 1;
    else if (test(body.tree.at(at))) return body.tree.at(at);
  }
  return undefined;
}

/** Visits the nodes of a region that lie outside its body. */
export function eachAround(region: Region, visit: (node: Node) => void): void {
  findAround(region, (node) => {
    visit(node);
    return false;
  });
}
