import type { CommittedOffset } from "../log.ts";

type Notes = Pick<CommittedOffset, "generation" | "open">;

/** What a position holds besides its offset travels in the commit's metadata, as `generation` or `generation:open`. */
export function toMetadata({ generation, open }: Notes): string {
  return open === undefined ? `${generation}` : `${generation}:${open}`;
}

/** Kafka's own tools leave it empty when they reset an offset. */
export function fromMetadata(metadata: string | null): Notes {
  const [, generation = 0, open] = /^(\d+)(?::(\d+))?/.exec(metadata ?? "") ?? [];
  return { generation: Number(generation), ...(open && { open: Number(open) }) };
}
