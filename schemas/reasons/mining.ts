export const MINING_REASONS = {
  "no-posts": "The page holds no post",
  "no-keyword": "No keyword matches",
} as const;
