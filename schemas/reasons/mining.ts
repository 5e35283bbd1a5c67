export const MINING_REASONS = {
  listing: "The page is a list of threads or articles, so it gives links and no posts",
  "no-posts": "The page holds no post",
  "too-complex": "The page has over a million elements, attributes and runs of text",
  "no-keyword": "No keyword matches",
} as const;
