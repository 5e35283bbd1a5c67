/** The k of the formula. It keeps the top ranks of one ranking from outweighing agreement between rankings. */
const RANK_CONSTANT = 60;

/** `keyword`: its own words match. `meaning`: its vector is close. `post`: an image in a post that matches. */
export type MatchKind = "keyword" | "meaning" | "post";

export interface Ranked {
  key: string;
  score: number;
  matchedBy: MatchKind[];
}

const WEIGHTS: Record<MatchKind, number> = { keyword: 1, meaning: 1, post: 0.5 };

/** Reciprocal rank fusion, which needs no common scale for BM25 and cosines. Ties go to the earlier ranking. */
export function fuseRankings(rankings: Partial<Record<MatchKind, string[]>>): Ranked[] {
  const fused = new Map<string, Ranked>();
  for (const [kind, keys] of Object.entries(rankings) as [MatchKind, string[]][]) {
    for (const [rank, key] of [...new Set(keys)].entries()) {
      const { score = 0, matchedBy = [] } = fused.get(key) ?? {};
      const share = WEIGHTS[kind] / (RANK_CONSTANT + rank + 1);
      fused.set(key, { key, score: score + share, matchedBy: [...matchedBy, kind] });
    }
  }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}
