/**
 * Gradient-boosted trees. A tree is a flat list of splits, four numbers each: the feature, the threshold, and where to
 * go at or under it and over it. A place below zero is the leaf `-1 - place`.
 */
export type Forest = { splits: number[]; leaves: number[] }[];

export function chanceBy(forest: Forest, row: number[]): number {
  let sum = 0;
  for (const { splits, leaves } of forest) {
    let at = 0;
    while (at >= 0) {
      const isUnder = (row[splits[at] as number] as number) <= (splits[at + 1] as number);
      at = splits[at + (isUnder ? 2 : 3)] as number;
    }
    sum += leaves[-1 - at] as number;
  }
  return 1 / (1 + Math.exp(-sum));
}
