import type { Draft, Region } from "../draft.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { UNFOLLOWED } from "../tables/urls.ts";
import { eachAround } from "../thread/regions.ts";

const POST_ID =
  /^(?:[a-z]{1,6}[-_]?)??(?:post|comment|msg|message|reply|answer|entry|beitrag)[a-z_-]*?(\d+)$|^(?:p|pid|c|m|r)?[-_]?(\d+)$/i;
const ID_ATTRIBUTES = ["data-post-id", "data-postid", "data-comment-id", "data-commentid", "data-answerid", "data-pid"];

/** The site's number for a post, and its URL fragment. */
function numberOf(region: Region): { number: string; fragment: string } | undefined {
  let found: { number: string; fragment: string } | undefined;
  const consider = (node: Node): void => {
    const name = node.id || (node.tag === "a" ? node.attr("name") : undefined);
    const match = !found && name && POST_ID.exec(name);
    if (match) found = { number: match[1] ?? match[2] ?? "", fragment: name };
  };
  const wrappers: Node[] = [];
  for (let node: Node | null = region.body; node && node.index >= region.start; node = node.parent)
    wrappers.unshift(node);
  wrappers.forEach(consider);
  if (!found) eachAround(region, consider);
  if (found) return found;
  // A comment's wrapper also holds the replies to it, so it begins just before the region and ends after it.
  const outer = wrappers[0]?.parent;
  if (outer && outer.index === region.start - 1) consider(outer);
  const number = wrappers.flatMap((node) => ID_ATTRIBUTES.map((name) => node.attr(name))).find(Boolean);
  return found ?? (number ? { number, fragment: "" } : undefined);
}

/** A post's native id and permalink. `date` is the node that shows its date, which most templates link to the post. */
export function permalinkOf(
  page: ParsedPage,
  region: Region,
  date: Node | undefined,
): Pick<Draft, "nativeId" | "permalink"> {
  const own = numberOf(region);
  const endsInNumber = (href: string): boolean =>
    own !== undefined &&
    /(\d+)\/?$/.exec(href.slice(-24))?.[1] === own.number &&
    (own.number.length > 2 || href.includes("#"));
  const usable = (href: string | undefined): href is string =>
    !!href &&
    href !== "#" &&
    !UNFOLLOWED.action.test(href) &&
    !UNFOLLOWED.profile.test(href) &&
    !href.startsWith("javascript:");
  const dateLink = date?.closest(({ tag }) => tag === "a", 3)?.attr("href");
  let href = usable(dateLink) ? dateLink : undefined;
  eachAround(region, (node) => {
    const target = !href && node.tag === "a" && node.attr("href");
    if (target && (endsInNumber(target) || /permalink/i.test(node.classes.source)) && usable(target)) href = target;
  });
  const [path = "", fragment] = (href ?? (own?.fragment ? `#${own.fragment}` : "")).split("#");
  const url = path ? page.resolve(path) : fragment && page.url;
  return { nativeId: own?.number ?? null, permalink: url ? url + (fragment ? `#${fragment}` : "") : null };
}
