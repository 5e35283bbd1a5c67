import { type Draft, hasContent, type Region } from "../draft.ts";
import { permalinkOf } from "../fields/anchor.ts";
import { authorIn, authorNodes } from "../fields/author.ts";
import { contentOf } from "../fields/body.ts";
import { datesOf, UNDATED } from "../fields/date.ts";
import { oneLine } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { templateKey } from "./marks.ts";

const runsIn = ({ body }: Region): Node[] =>
  body.tree.nodes.slice(body.index, body.end).filter(({ tag, chars }) => !tag && chars > 0);

/**
 * Some templates put a post's author, date and buttons in the same element as its text. This finds them: the leading
 * and trailing runs that are in `fields` or that most posts share.
 */
function templateRuns(regions: Region[], fields: Node[][]): Set<Node> {
  const runs = regions.map(runsIn);
  const counts = new Map<number, number>();
  for (const own of runs) for (const key of new Set(own.map(templateKey))) counts.set(key, (counts.get(key) ?? 0) + 1);
  const template = new Set<Node>();
  for (const [at, own] of runs.entries()) {
    const isContent = (run: Node): boolean =>
      !fields[at]?.some((field) => field.contains(run)) &&
      (counts.get(templateKey(run)) ?? 0) < Math.max(2, 0.6 * regions.length);
    const [first, last] = [own.findIndex(isContent), own.findLastIndex(isContent)];
    for (const [index, run] of own.entries()) if (first >= 0 && (index < first || index > last)) template.add(run);
  }
  return template;
}

/** Reads a post from each region, whichever strategy found it. */
export function readRegions(page: ParsedPage, regions: Region[]): Draft[] {
  const authors = authorNodes(page, regions);
  const dates = datesOf(page, regions);
  const inside = regions.map(({ body }, at) => {
    const date = dates[at];
    const isOwnLine = date && oneLine(date.node.text).length <= (date.value.dateText?.length ?? 0) + 16;
    return [authors[at], isOwnLine ? date.node : undefined].filter(
      (node): node is Node => node !== undefined && body.contains(node),
    );
  });
  const isMixed = inside.filter((fields) => fields.length > 0).length * 2 > regions.length;
  const template = isMixed ? templateRuns(regions, inside) : new Set<Node>();
  const drafts = regions.map((region, at) => ({
    ...contentOf(page, region, (node) => isMixed && template.has(node)),
    ...authorIn(page, authors[at]),
    ...(dates[at]?.value ?? UNDATED),
    ...permalinkOf(page, region, dates[at]?.node),
  }));
  // Some pages keep an undated copy of a post for their scripts.
  const dated = new Set(drafts.filter(({ date }) => date).map(({ text }) => text));
  const mostHaveBoth = drafts.filter(({ author, date }) => author && date).length * 2 >= drafts.length;
  // A table's column heading may also have the same class as the posts.
  const isStray = ({ text, author, date }: Draft): boolean =>
    !date && text !== "" && (dated.has(text) || (mostHaveBoth && !author && text.length < 20));
  return drafts.filter((draft) => hasContent(draft) && !isStray(draft));
}
