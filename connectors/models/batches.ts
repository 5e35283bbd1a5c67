// Runs items in batches of one shape and at most `size`, one batch at a time, and returns the results in item order.
// Padding mixed shapes to the largest would waste much of the work.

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
      const indexes = group.slice(start, start + size);
      const batch = await run(indexes.map((at) => items[at] as Item));
      for (const [row, at] of indexes.entries()) results[at] = batch[row] as Result;
    }
  }
  return results;
}
