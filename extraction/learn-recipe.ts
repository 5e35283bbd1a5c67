// Learns a site's recipe: runs the other strategies on sample pages, then greedily picks CSS selectors that match the
// bodies, authors, dates and titles that they found.
import type { Recipe } from "../schemas/recipe.ts";
import { type Extraction, extract } from "./extract.ts";
import { authorNodes } from "./fields/author.ts";
import { best } from "./fields/columns.ts";
import { datesOf } from "./fields/date.ts";
import { titleOf } from "./fields/title.ts";
import { outermost, select } from "./html/select.ts";
import type { Node } from "./html/tree.ts";
import { teasersOf } from "./listing.ts";
import { type PageSource, ParsedPage } from "./page.ts";
import { byRecipe } from "./strategies/selectors.ts";

export interface LearnedRecipe {
  recipe: Recipe;
  /** How many posts the samples have, and how many of them the recipe finds. */
  posts: number;
  found: number;
}

type Sample = Extraction & { page: ParsedPage; heading: Node | undefined };

const MAX_ALTERNATIVES = 3;
const EXAMPLES_TRIED = 4;

/** Selectors for one element, most stable first. Names with numbers are skipped: they change from post to post. */
function namesOf({ tag, id, itemprop, classes }: Node): string[] {
  const isPlain = (name: string): boolean => /^[a-z_][\w-]*$/i.test(name) && !/\d\d|-\d/.test(name);
  const idStem = /^([a-z][a-z_-]*)\d+$/i.exec(id)?.[1];
  return [
    ...classes.names
      .filter(isPlain)
      .slice(0, 4)
      .map((name) => `${tag}.${name}`),
    ...(isPlain(itemprop) ? [`${tag}[itemprop=${itemprop}]`] : []),
    ...(idStem ? [`${tag}[id^=${idStem}]`] : isPlain(id) ? [`${tag}#${id}`] : []),
    ...(isPlain(tag) ? [tag] : []),
  ];
}

function selectorsOf(node: Node): string[] {
  const own = namesOf(node);
  const place = (node.parent?.children() ?? []).filter(({ tag }) => tag).indexOf(node) + 1;
  const above = [node.parent, node.parent?.parent, node.parent?.parent?.parent].flatMap((ancestor, up) =>
    (ancestor?.parent ? namesOf(ancestor) : []).map((name) => `${name}${up === 0 ? " >" : ""}`),
  );
  const placed = own.slice(-1).map((name) => `${name}:nth-child(${place})`);
  return [...own, ...above.flatMap((lead) => [...own, ...placed].map((name) => `${lead} ${name}`))];
}

/** A few selectors that between them pick the wanted nodes and next to nothing else. */
function cover(wanted: Node[], picks: (selector: string) => Node[]): string | undefined {
  const all = new Set(wanted);
  const chosen: string[] = [];
  for (let left = wanted; left.length > 0 && chosen.length < MAX_ALTERNATIVES; ) {
    const missing = new Set(left);
    const winner = best(
      [...new Set(left.slice(0, EXAMPLES_TRIED).flatMap(selectorsOf))].map((selector) => {
        const picked = picks(selector);
        const gain = picked.filter((node) => missing.has(node)).length - picked.filter((node) => !all.has(node)).length;
        // A bare tag that happens to fit the samples will not fit the next page.
        return { selector, picked, score: gain - (/[.#[]|^time$|^h1$/.test(selector) ? 0 : 0.5) };
      }),
    );
    if (!winner || winner.score <= 0) break;
    chosen.push(winner.selector);
    left = left.filter((node) => !winner.picked.includes(node));
  }
  return chosen.join(", ") || undefined;
}

const elementOf = (node: Node | undefined): Node[] =>
  !node ? [] : node.tag ? [node] : node.parent?.chars === node.chars ? [node.parent] : [];

const bodiesOf = ({ mainText, regions }: Sample): Node[] => [
  ...(mainText ? [mainText] : []),
  ...regions.map(({ body }) => body),
];

/** Null if no page has posts in its markup. */
export function learnRecipe(sources: PageSource[]): LearnedRecipe | null {
  const samples = sources.map((source): Sample => {
    const page = new ParsedPage(source);
    const title = titleOf(page);
    const extraction = extract(page, { title, teasers: () => teasersOf(page), without: ["json-ld"] });
    return { page, heading: title.node, ...extraction };
  });
  const everywhere = (selector: string): Node[][] => samples.map(({ page }) => outermost(select(page.tree, selector)));
  const bodies = samples.flatMap(bodiesOf);
  const body = cover(bodies, (selector) => everywhere(selector).flat());
  if (!body) return null;
  const regionsBy = (recipe: Recipe) => samples.flatMap(({ page }) => byRecipe(page, recipe).found ?? []);
  const field = (name: "author" | "date", nodesOf: (sample: Sample) => (Node | undefined)[]): string | undefined =>
    cover(samples.flatMap(nodesOf).flatMap(elementOf), (selector) =>
      regionsBy({ body, [name]: selector }).flatMap((region) => region[name] ?? []),
    );
  const recipe = {
    body,
    author: field("author", ({ page, regions }) => authorNodes(page, regions)),
    date: field("date", ({ page, regions }) => datesOf(page, regions).map((date) => date?.node)),
    title: cover(
      samples.flatMap(({ heading }) => heading ?? []),
      (selector) => everywhere(selector).flatMap((nodes) => nodes.slice(0, 1)),
    ),
  };
  const found = regionsBy(recipe).filter((region) => bodies.includes(region.body)).length;
  return { recipe, posts: bodies.length, found };
}
