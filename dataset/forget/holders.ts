import { decodeHTML } from "entities";
import { decodeHtml } from "../../processors/miner/decode.ts";
import { keywordMatcher } from "../../processors/miner/keywords.ts";
import { scan } from "../../runtime/scan.ts";
import { spared } from "../../runtime/sparing.ts";
import { cleanUrl, originOf } from "../../schemas/url.ts";
import type { Project } from "../../topology/project.ts";
import { openPage } from "../page-rows.ts";
import type { Order } from "./order.ts";
import type { Trace } from "./trace.ts";

/** The stored pages that an author wrote on or is named on, which includes posts that no keyword kept, and quotations. */
export async function pagesHolding(project: Project, { authors, sites }: Order, found: Trace): Promise<string[]> {
  if (authors.length === 0) return [];
  const { journal } = project;
  const words = authors.map((author) => {
    const profile = cleanUrl(author);
    return profile ? profile.slice(originOf(profile).length).replace(/^\/|\/$/g, "") : author.trim().replace(/^@/, "");
  });
  const namesIn = keywordMatcher([...words, ...found.names].filter((name) => /[\p{L}\p{N}]/u.test(name)));
  const holding = new Set(found.thinned);
  for await (const { value: page } of scan(journal, await journal.bounds(["pages"]))) {
    if (holding.has(page.url) || (sites.length > 0 && !sites.includes(page.site))) continue;
    if (!spared("pages", page, journal.erasures)) continue;
    const html = decodeHtml((await openPage(project, page)).bytes, page.headers["content-type"]);
    if (namesIn(decodeHTML(html)).length > 0) holding.add(page.url);
  }
  return [...holding].sort();
}
