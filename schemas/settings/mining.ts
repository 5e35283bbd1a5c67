import { z } from "zod";
import { SiteRecipe } from "../recipe.ts";
import { siteNamed } from "../url.ts";
import { choice, fromJson, listOf, orNone, setting, text } from "./define.ts";

const keyword = z.string().regex(/^[^*]*[\p{L}\p{N}][^*]*\*?$/u, {
  error: ({ input }) => `"${input}" is not a word, a phrase or a prefix such as diabet*`,
});

const recipes = z
  .preprocess(
    fromJson,
    z.record(z.string(), SiteRecipe, { error: "expected a mapping from each site to its selectors" }),
  )
  .refine((bySite) => Object.keys(bySite).every(siteNamed), {
    error: "expected a host name, such as forum.example.org, above each recipe",
  })
  .transform((bySite) =>
    Object.fromEntries(Object.entries(bySite).map(([name, recipe]) => [siteNamed(name) ?? name, recipe])),
  );

export const MINING_SETTINGS = {
  keywords: setting({
    parser: listOf(keyword),
    default: [],
    placeholder: "a,b",
    help: "Keep only pages that match one of these words, phrases or prefix*. Without any, every post is kept",
    kept: "project",
    replay: "miner",
    fromFile: true,
  }),
  match: setting({
    parser: choice(["page", "post"]),
    default: "page",
    placeholder: "page|post",
    help: "What a keyword keeps: every post of the page, or only the post that has it",
    kept: "project",
    replay: "miner",
  }),
  images: setting({
    parser: choice(["posts", "all", "none"]),
    default: "posts",
    placeholder: "posts|all|none",
    help: "Which images to download; all adds galleries and images named in scripts, and --no-images means none",
    kept: "project",
    replay: "miner",
  }),
  recipes: setting({
    parser: recipes,
    default: {},
    placeholder: "JSON",
    help: "Selectors for each site's posts, as gleaner learn prints them for the config file",
    kept: "project",
    replay: "miner",
  }),
  // Never on the settings topic, where anyone who can produce could make a worker run code.
  minerModule: setting({
    parser: orNone(text),
    default: null,
    placeholder: "FILE",
    help: "Your own miner: a module whose default export takes a document and returns posts",
    kept: "folder",
    replay: "miner",
    path: true,
  }),
};
