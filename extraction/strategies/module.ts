import { pathToFileURL } from "node:url";
import { z } from "zod";
import { messageOf, UserError } from "../../schemas/errors.ts";
import { type Draft, EMPTY_DRAFT, hasContent, notFound, type StrategyResult } from "../draft.ts";
import { distinctImages } from "../fields/images.ts";
import type { ParsedPage } from "../page.ts";
import { machineDate } from "../text/dates.ts";

const optionalText = z.string().trim().nullish();

const ModulePosts = z
  .array(
    z.strictObject({
      text: z.string().trim(),
      id: optionalText,
      author: optionalText,
      authorUrl: optionalText,
      date: optionalText,
      permalink: optionalText,
      images: z.array(z.string()).default([]),
    }),
  )
  .nullish();

type UserMiner = (document: unknown, page: { url: string; fetchedAt: number }) => unknown;

async function loadModule(path: string): Promise<UserMiner> {
  const loaded: { default?: unknown } = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw new UserError(`The miner module ${path} cannot be loaded: ${messageOf(error)}`);
  });
  if (typeof loaded.default !== "function")
    throw new UserError(`The miner module ${path} must export a function as its default.`);
  return loaded.default as UserMiner;
}

/** Runs the user's miner module. linkedom is imported here, so other users avoid its load time and second parse. */
export async function byModule(page: ParsedPage, path: string): Promise<StrategyResult<Draft[]>> {
  const [mine, { parseHTML }] = await Promise.all([loadModule(path), import("linkedom")]);
  const { html } = page.tree;
  // linkedom gives a fragment no body.
  const { document } = parseHTML(page.tree.tagged("body").length > 0 ? html : `<html><body>${html}</body></html>`);
  let returned: unknown;
  try {
    returned = await mine(document, { url: page.url, fetchedAt: page.dates.now });
  } catch (error) {
    throw new UserError(`The miner module ${path} failed on ${page.url}: ${messageOf(error)}`, { cause: error });
  }
  const parsed = ModulePosts.safeParse(returned);
  if (!parsed.success)
    throw new UserError(
      `The miner module ${path} must return a list of posts or null. On ${page.url}:\n${z.prettifyError(parsed.error)}`,
    );
  const drafts = (parsed.data ?? []).map((post) => ({
    ...EMPTY_DRAFT,
    text: post.text,
    nativeId: post.id || null,
    author: post.author || null,
    authorUrl: page.resolve(post.authorUrl ?? undefined),
    date: machineDate(post.date ?? "", page.dates),
    dateText: post.date || null,
    dateIsRelative:
      machineDate(post.date ?? "", { ...page.dates, now: 0 }) !== machineDate(post.date ?? "", page.dates),
    permalink: (post.permalink && URL.parse(post.permalink, page.base)?.href) || null,
    images: distinctImages(
      post.images
        .flatMap((reference) => page.resolve(reference) ?? [])
        .map((url) => ({ url, fallbackUrl: null, alt: null, caption: null })),
    ),
  }));
  const found = drafts.filter(hasContent);
  return found.length > 0 ? { found, note: `${found.length} posts` } : notFound("it returned no post");
}
