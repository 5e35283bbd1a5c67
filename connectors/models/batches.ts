/**
 * Runs items in batches of one shape and at most `size`, one batch after another, and gives the results in the order
 * of the items. Padding mixed shapes to the largest would waste much of the work.
 */
export async function inBatches<Item, Result>(
  items: Item[],
  { shapeOf, size }: { shapeOf: (item: Item) => string | number; size: number },
  run: (batch: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const groups = new Map<string | number, number[]>();
  items.forEach((item, at) => {
    const shape = shapeOf(item);
    groups.set(shape, [...(groups.get(shape) ?? []), at]);
  });
  const results = new Array<Result>(items.length);
  for (const group of groups.values()) {
    for (let start = 0; start < group.length; start += size) {
      const places = group.slice(start, start + size);
      const batch = await run(places.map((at) => items[at] as Item));
      for (const [row, at] of places.entries()) results[at] = batch[row] as Result;
    }
  }
  return results;
}
