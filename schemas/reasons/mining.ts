export const MINING_REASONS = {
  listing: "The page is a list of threads or articles, so it gives links and no posts",
  "no-posts": "The page holds no post",
  "no-keyword": "No keyword matches",
} as const;
