// Chooses a field, such as the author, for all posts at once. A template puts a field in the same place in each post,
// so candidates with the same tag path and order form a column, and gain from how plausible the whole column is.
import { addTo, type Node } from "../html/tree.ts";

export interface Candidate<T> {
  node: Node;
  value: T;
  score: number;
}

/** Each post's best candidate, after adding its column's bonus and the share of posts that the column covers. */
export function chooseInColumns<T>(
  posts: Candidate<T>[][],
  columnBonus: (column: Candidate<T>[]) => number,
  minScore: number,
): (Candidate<T> | undefined)[] {
  const columns = new Map<string, Candidate<T>[]>();
  for (const candidates of posts) {
    const taken = new Map<number, number>();
    for (const candidate of candidates) {
      const { path } = candidate.node.tag ? candidate.node : (candidate.node.parent as Node);
      taken.set(path, (taken.get(path) ?? 0) + 1);
      addTo(columns, `${path}/${taken.get(path)}`, candidate);
    }
  }
  for (const column of columns.values()) {
    const bonus = columnBonus(column) + column.length / posts.length;
    for (const candidate of column) candidate.score += bonus;
  }
  return posts.map((candidates) => best(candidates.filter(({ score }) => score >= minScore)));
}

/** The first of those with the highest score. */
export function best<T extends { score: number }>(all: T[]): T | undefined {
  return all.reduce<T | undefined>((top, next) => (top && top.score >= next.score ? top : next), undefined);
}

/** The short text just before a node, which may be its label. Text that ends in a number labels something else. */
export function textBefore(node: Node): string {
  for (let at = node.index - 1; at > 0 && at >= node.index - 5; at--) {
    const before = node.tree.at(at);
    if (!before.tag && before.chars > 0) return before.chars <= 40 && !/\d\W*$/.test(before.text) ? before.text : "";
  }
  return "";
}
