import { Hint } from "../html/hints.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { HEADING_TAGS } from "../tables/tags.ts";
import { inherited, showsAuthor, showsDate, Tally, templateKey } from "./marks.ts";

/** What lies where on a page, for judging many groups of its elements quickly. */
export interface Tallies {
  dates: Tally;
  authors: Tally;
  /** Characters that somebody wrote. */
  prose: Tally;
  /** Runs that the template wrote: labels, buttons, names, dates and signatures. */
  furniture: Tally;
  /** Headings that are more than a name or a date. */
  headlines: Tally;
  /** Flags the nodes in menus, sidebars, signatures and quotations. */
  sidelined: Uint8Array;
}

const CONTROL = Hint.control | Hint.share | Hint.edited;
const SIDELINE = Hint.aside | Hint.signature | Hint.related | Hint.footer | Hint.quote;

const isQuoted = ({ tag, hints }: Node): boolean =>
  (hints & Hint.quote) !== 0 || tag === "pre" || (tag === "blockquote" && !(hints & Hint.body));

export function talliesOf(page: ParsedPage): Tallies {
  const { nodes, root } = page.tree;
  const isSmall = (node: Node): boolean => node.chars * 3 < root.chars;
  const quoted = inherited(nodes, isQuoted);
  const dates = new Tally(nodes, (node) => Number(!quoted[node.index] && showsDate(page, node)));
  const authors = new Tally(nodes, (node) => Number(!quoted[node.index] && showsAuthor(node)));
  const chrome = inherited(
    nodes,
    (node) =>
      authors.between(node.index, node.index + 1) > 0 ||
      (isSmall(node) &&
        ((node.hints & Hint.signature) !== 0 ||
          ((node.hints & CONTROL) !== 0 && node.chars < 200) ||
          node.tag === "button")),
  );
  const runs = nodes.filter((node) => !node.tag && node.chars > 0 && !quoted[node.index]);
  const keys = runs.map(templateKey);
  const repeats = new Map<number, number>();
  for (const key of keys) repeats.set(key, (repeats.get(key) ?? 0) + 1);
  const isFurniture = new Uint8Array(nodes.length);
  runs.forEach((run, at) => {
    const isRepeated = run.chars > 1 && (repeats.get(keys[at] as number) ?? 0) > 1;
    isFurniture[run.index] = Number(isRepeated || chrome[run.index] === 1 || dates.within(run) > 0);
  });
  const furniture = new Tally(nodes, ({ index }) => isFurniture[index] as number);
  return {
    dates,
    authors,
    furniture,
    prose: new Tally(nodes, (node) => (node.tag || isFurniture[node.index] ? 0 : node.chars - 0.7 * node.linkChars)),
    headlines: new Tally(nodes, (node) =>
      Number(node.tag.length === 2 && HEADING_TAGS.has(node.tag) && node.chars > 0 && furniture.within(node) === 0),
    ),
    sidelined: inherited(
      nodes,
      (node) => (node.tag === "nav" || node.tag === "aside" || (node.hints & SIDELINE) !== 0) && isSmall(node),
    ),
  };
}
