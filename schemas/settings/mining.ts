import { choice, listOf, setting, text } from "./define.ts";

export const MINING_SETTINGS = {
  keywords: setting({
    parser: listOf(text),
    default: [],
    placeholder: "a,b",
    help: "Keep only pages that match one of these. Without any, every post is kept",
    kept: "project",
    replay: "miner",
    fromFile: true,
  }),
  images: setting({
    parser: choice(["posts", "none"]),
    default: "posts",
    placeholder: "posts|none",
    help: "Which images to download; --no-images means none",
    kept: "project",
    replay: "miner",
  }),
};
