import { decodeHTML } from "entities";
import { openPage } from "../../dataset/rows/pages.ts";
import { decodeHtml } from "../../extraction/text/decode.ts";
import { keywordMatcher } from "../../extraction/text/keywords.ts";
import type { Project } from "../../project/open.ts";
import { scan } from "../../runtime/topic-client.ts";
import { redact } from "../../schemas/topics.ts";
import { cleanUrl, originOf } from "../../schemas/url.ts";
import type { ErasureRequest } from "./request.ts";
import type { ErasedPosts } from "./trace.ts";

/** The stored pages that an author wrote on or is named on, which includes posts that no keyword kept, and quotations. */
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
