import { decodeHTML } from "entities";
import { openPage } from "../../dataset/rows/pages.ts";
import { decodeHtml } from "../../extraction/text/decode.ts";
import { keywordMatcher } from "../../extraction/text/keywords.ts";
import type { Project } from "../../project/open.ts";
import type { TopicClient } from "../../runtime/topic-client.ts";
import { scan } from "../../runtime/topic-client.ts";
import type { Erasures } from "../../schemas/erasures.ts";
import { urlId } from "../../schemas/ids.ts";
import { redact } from "../../schemas/topics.ts";
import { cleanUrl, originOf } from "../../schemas/url.ts";
import type { ErasureRequest } from "./request.ts";

export interface ErasedPosts {
  postIds: Set<string>;
  /** The pages that lose some posts and stay stored. */
  redactedPages: Set<string>;
  /** The names under which those posts were written. */
  names: Set<string>;
  /** Stored pages of the threads that lose a whole page. */
  siblings: Set<string>;
}

/**
 * Follows erasures through every stored version of the posts, and adds the marks that they imply: of an author's posts,
 * which vectors know only by id, and of the images that nothing else shows.
 */
export async function tracePosts(topics: TopicClient, erasures: Erasures): Promise<ErasedPosts> {
  const found: ErasedPosts = { postIds: new Set(), redactedPages: new Set(), names: new Set(), siblings: new Set() };
  const partitions = await topics.bounds(["posts"]);
  const orphans = new Map<string, string>();
  const threads = new Set<string>();
  for await (const { value: page } of scan(topics, partitions)) {
    const left = redact("posts", page, erasures);
    if (left === page) continue;
    // Everything of a site names that site, so it needs no further marks.
    const isOfSite = erasures.hasSite(page.site);
    if (left) found.redactedPages.add(page.url);
    else if (!isOfSite) threads.add(page.threadId);
    for (const { id, author, images } of page.posts.filter((post) => !left?.posts.includes(post))) {
      found.postIds.add(id);
      if (left) erasures.marks.add(erasures.postMark(id));
      if (left && author) found.names.add(author);
      if (!isOfSite) for (const { url } of images) orphans.set(urlId(url), url);
    }
  }
  if (orphans.size + threads.size === 0) return found;

  for await (const { value } of scan(topics, partitions)) {
    const page = redact("posts", value, erasures);
    if (page && threads.has(page.threadId)) found.siblings.add(page.url);
    for (const { images } of page?.posts ?? []) for (const { url } of images) orphans.delete(urlId(url));
  }
  for await (const { value } of scan(topics, await topics.bounds(["images"]))) {
    if (value.seeded) orphans.delete(urlId(value.url));
  }
  for (const url of orphans.values()) erasures.marks.add(erasures.urlMark(url));
  return found;
}

/** The stored pages that an author wrote on or is named on, including quotations, and posts that no keyword kept. */
export async function pagesHolding(
  project: Project,
  { authors, sites }: ErasureRequest,
  found: ErasedPosts,
): Promise<string[]> {
  if (authors.length === 0) return [];
  const { topics } = project;
  const words = authors.map((author) => {
    const profile = cleanUrl(author);
    return profile ? profile.slice(originOf(profile).length).replace(/^\/|\/$/g, "") : author.trim().replace(/^@/, "");
  });
  const namesIn = keywordMatcher([...words, ...found.names].filter((name) => /[\p{L}\p{N}]/u.test(name)));
  const holding = new Set(found.redactedPages);
  for await (const { value: page } of scan(topics, await topics.bounds(["pages"]))) {
    if (holding.has(page.url) || (sites.length > 0 && !sites.includes(page.site))) continue;
    if (!redact("pages", page, topics.erasures)) continue;
    const html = decodeHtml((await openPage(project, page)).bytes, page.headers["content-type"]);
    if (namesIn(decodeHTML(html)).length > 0) holding.add(page.url);
  }
  return [...holding].sort();
}
