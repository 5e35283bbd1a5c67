import { type Draft, EMPTY_DRAFT, hasContent, notFound, type StrategyResult } from "../draft.ts";
import { contentOf } from "../fields/body.ts";
import { distinctImages, imageAt } from "../fields/images.ts";
import { parse } from "../html/parse.ts";
import type { Item } from "../json-ld.ts";
import { ARTICLE_TYPE, authorsOf, imagesOf, isOfType, itemsIn, jsonIn, stringIn, THREAD_TYPE } from "../json-ld.ts";
import type { ParsedPage } from "../page.ts";
import { machineDate } from "../text/dates.ts";

const textOf = (item: Item): string | undefined => stringIn(item.articleBody ?? item.text);

/** Parses a post's text from a JSON value: HTML, or plain text with line breaks. */
function contentIn(page: ParsedPage, source: string): ReturnType<typeof contentOf> {
  const { root } = parse(
    /<\/\w+>|<br\b|<img\b/.test(source) ? source : source.replaceAll("<", "&lt;").replaceAll("\n", "<br>"),
  );
  return contentOf(page, { body: root, start: 0, end: root.end });
}

/** An item and all the replies under it, in reading order. */
function withReplies(first: Item): Item[] {
  const all: Item[] = [];
  const waiting = [first];
  for (let item = waiting.pop(); item; item = waiting.pop()) {
    all.push(item);
    for (const reply of [item.comment, item.acceptedAnswer, item.suggestedAnswer].flatMap(itemsIn).reverse())
      waiting.push(reply);
  }
  return all;
}

function draftOf(page: ParsedPage, item: Item): Draft {
  const [author] = authorsOf(item, page.items);
  const content = contentIn(page, textOf(item) ?? "");
  const url = URL.parse(stringIn(item.url ?? item["@id"]) ?? "", page.base);
  const permalink = url && (item.url || item["@id"]) && page.resolve(url.href);
  return {
    ...EMPTY_DRAFT,
    ...content,
    author: author?.name ?? null,
    authorUrl: page.resolve(author?.url),
    date: machineDate(stringIn(item.datePublished ?? item.dateCreated) ?? "", page.dates),
    permalink: permalink ? permalink + url.hash : null,
    images: distinctImages([
      ...content.images,
      ...imagesOf(item, page.items).map((image) => imageAt(page.resolve(image))),
    ]),
  };
}

const lengthOf = (drafts: Draft[]): number => drafts.reduce((sum, { text }) => sum + text.length, 0);

/** JSON-LD is often an excerpt, or lacks quotations and images, so it is used only if it holds more than `shown`. */
export function byJsonLd(page: ParsedPage, shown: Draft[]): StrategyResult<Draft[]> & { isThread?: boolean } {
  const first = page.items.find(
    (item) => textOf(item) && (isOfType(item, THREAD_TYPE) || isOfType(item, ARTICLE_TYPE)),
  );
  if (!first) return notFound("no post or article with its text is declared");
  const items = withReplies(first).filter(textOf);
  if (items.length < shown.length) return notFound(`it holds ${items.length} of the ${shown.length} posts shown`);
  const drafts = items.map((item) => draftOf(page, item)).filter(hasContent);
  const isThread = isOfType(first, THREAD_TYPE);
  const hasMorePosts = isThread && shown.length <= 1 && drafts.length > 1;
  if (drafts.length === 0 || (!hasMorePosts && lengthOf(drafts) < 2 * lengthOf(shown)))
    return notFound("the markup shows the same text, with its structure");
  return { found: drafts, isThread, note: `${drafts.length} declared posts` };
}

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
