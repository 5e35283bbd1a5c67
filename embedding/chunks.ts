// Cuts a text's tokens into overlapping chunks of similar length, to be embedded one by one. Each starts with the
// context, since a reply often makes sense only under its thread's title.

/** The sentence model was trained on texts of 128 tokens, and loses detail over longer ones. */
export const CHUNK_TOKENS = 126;
const OVERLAP = 16;
/** The most tokens of a chunk that the thread's title may use. */
const CONTEXT_TOKENS = 24;

export function chunksOf(tokens: number[], context: number[]): number[][] {
  const lead = context.slice(0, CONTEXT_TOKENS);
  const count = Math.max(1, Math.ceil((tokens.length - OVERLAP) / (CHUNK_TOKENS - lead.length - OVERLAP)));
  const startOf = (chunk: number): number => Math.floor((chunk * (tokens.length - OVERLAP)) / count);
  return Array.from({ length: count }, (_, at) => lead.concat(tokens.slice(startOf(at), startOf(at + 1) + OVERLAP)));
}
