// Finds 64-bit hashes within a Hamming distance by multi-index hashing, at 24 bytes a hash. Each hash is split into
// three keys with a table each. Two hashes within 6 bits differ by at most 2 bits in the first key or at most 1 in
// another, so a search probes 298 buckets, however many hashes there are.

/** Hashes that differ in at most this many bits may be of the same image. */
export const RADIUS = 6;

const KEYS = [
  { bits: 22, flips: flipsOf(22, 2) },
  { bits: 21, flips: flipsOf(21, 1) },
  { bits: 21, flips: flipsOf(21, 1) },
];

/** An entry is six numbers: the two halves of the hash, its id, and the next entry in each of its three buckets. */
const [HIGH, LOW, ID, NEXT, ENTRY] = [0, 1, 2, 3, 6];
const PAGE_BITS = 16;
const IN_PAGE = (1 << PAGE_BITS) - 1;

export interface Neighbour {
  id: number;
  distance: number;
}

export class HammingIndex {
  readonly #tables = KEYS.map(({ bits, flips }) => ({ flips, heads: new Int32Array(2 ** bits) }));
  /** In pages, so that growing copies nothing. Entry 0 is unused and ends every chain. */
  readonly #pages: Int32Array[] = [];
  #size = 0;

  add(hash: string, id: number): void {
    const [high, low] = halves(hash);
    const entry = ++this.#size;
    if (entry >> PAGE_BITS === this.#pages.length) this.#pages.push(new Int32Array(ENTRY << PAGE_BITS));
    const page = this.#pages[entry >> PAGE_BITS] as Int32Array;
    const at = (entry & IN_PAGE) * ENTRY;
    page[at + HIGH] = high;
    page[at + LOW] = low;
    page[at + ID] = id;
    this.#tables.forEach(({ heads }, table) => {
      const key = keyOf(high, low, table);
      page[at + NEXT + table] = heads[key] as number;
      heads[key] = entry;
    });
  }

  /** Every hash within `RADIUS`: the nearest first, then by id. */
  near(hash: string): Neighbour[] {
    const [high, low] = halves(hash);
    const found = new Map<number, number>();
    this.#tables.forEach(({ heads, flips }, table) => {
      const key = keyOf(high, low, table);
      // The chains are walked breadth-first, so that their cache misses overlap.
      const chains = flips.map((flip) => heads[key ^ flip] as number).filter(Boolean);
      for (const entry of chains) {
        const page = this.#pages[entry >> PAGE_BITS] as Int32Array;
        const at = (entry & IN_PAGE) * ENTRY;
        const distance = popcount((page[at + HIGH] as number) ^ high) + popcount((page[at + LOW] as number) ^ low);
        if (distance <= RADIUS) found.set(page[at + ID] as number, distance);
        const next = page[at + NEXT + table];
        if (next) chains.push(next);
      }
    });
    return [...found]
      .map(([id, distance]) => ({ id, distance }))
      .sort((a, b) => a.distance - b.distance || a.id - b.id);
  }
}

export function hammingDistance(a: string, b: string): number {
  const [left, right] = [halves(a), halves(b)];
  return popcount(left[0] ^ right[0]) + popcount(left[1] ^ right[1]);
}

function halves(hash: string): [number, number] {
  return [Number.parseInt(hash.slice(0, 8), 16) | 0, Number.parseInt(hash.slice(8), 16) | 0];
}

/** Takes every third bit. Photos have similar low frequencies, so keys of adjacent bits would often collide. */
function keyOf(high: number, low: number, table: number): number {
  let key = 0;
  for (let bit = table; bit < 64; bit += KEYS.length) key = (key << 1) | (((bit < 32 ? low : high) >>> bit) & 1);
  return key;
}

/** Every mask of `bits` bits with at most `maxSet` of them set. */
function flipsOf(bits: number, maxSet: number): number[] {
  if (maxSet === 0) return [0];
  const withTopBit = (top: number): number[] => flipsOf(top, maxSet - 1).map((mask) => mask | (1 << top));
  return [0, ...Array.from({ length: bits }, (_, top) => withTopBit(top)).flat()];
}

function popcount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
