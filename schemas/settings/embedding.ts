import { z } from "zod";
import { decimal, orNone, setting, text } from "./define.ts";

const serverUrl = z.string().refine((url) => /^https?:\/\/[^@?#\s]+$/.test(url) && URL.canParse(url), {
  error: "expected http(s)://HOST:PORT, with any key in QDRANT_API_KEY",
});

export const EMBEDDING_SETTINGS = {
  about: setting({
    parser: orNone(text),
    default: null,
    placeholder: "TEXT",
    help: "Keep posts whose meaning is close to this, besides any that --keywords keeps",
    kept: "project",
    replay: "miner",
  }),
  aboutSimilarity: setting({
    parser: decimal(0, 1),
    default: 0.25,
    placeholder: "N",
    help: "How close to --about a post must be, as a cosine; higher keeps fewer",
    kept: "project",
    replay: "miner",
  }),
  qdrant: setting({
    parser: orNone(serverUrl),
    default: null,
    placeholder: "URL",
    help: "Embed behind the crawl, and keep vectors in this Qdrant instead of in the data folder",
    kept: "folder",
  }),
  imageModel: setting({
    parser: orNone(text),
    default: null,
    placeholder: "DIR",
    help: "Embed images with the CLIP export in this folder instead of CLIP ViT-B/32",
    kept: "folder",
    path: true,
  }),
};
