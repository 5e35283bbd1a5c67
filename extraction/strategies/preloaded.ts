import { type Draft, EMPTY_DRAFT, hasContent } from "../draft.ts";
import { itemsIn, jsonIn, stringIn } from "../json-ld.ts";
import type { ParsedPage } from "../page.ts";
import { machineDate } from "../text/dates.ts";
import { contentIn } from "./json-ld.ts";

/** Discourse sends browsers an empty shell, with the posts as JSON for its scripts to show. */
export function preloadedPosts(page: ParsedPage): Draft[] {
  const holder = [...page.tree.tagged("div"), ...page.tree.tagged("script")].find(({ id }) => id === "data-preloaded");
  const [store = {}] = holder ? itemsIn(jsonIn(holder.attr("data-preloaded") ?? holder.text)) : [];
  const topic = Object.entries(store).find(([key]) => /^topic_\d+$/.test(key))?.[1];
  return itemsIn(jsonIn(stringIn(topic) ?? ""))
    .flatMap((found) => itemsIn(found.post_stream))
    .flatMap((stream) => itemsIn(stream.posts))
    .map((post) => {
      const author = stringIn(post.username) ?? null;
      const number = typeof post.post_number === "number" ? String(post.post_number) : null;
      return {
        ...EMPTY_DRAFT,
        ...contentIn(page, stringIn(post.cooked) ?? ""),
        author,
        authorUrl: author && page.resolve(`${page.url.split("/t/")[0]}/u/${author}`),
        date: machineDate(stringIn(post.created_at) ?? "", page.dates),
        nativeId: number,
        permalink: page.resolve(stringIn(post.post_url)) ?? (number && `${page.url}#post_${number}`),
      };
    })
    .filter(hasContent);
}
