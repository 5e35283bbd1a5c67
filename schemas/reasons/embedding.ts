export const EMBEDDING_REASONS = {
  "off-topic": "No post of the page is close in meaning to --about, and no keyword matches",
} as const;
