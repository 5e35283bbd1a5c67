import { decodeHTML } from "entities/decode";
import type { Tree } from "./html/tree.ts";

/** A schema.org object. Pages put anything anywhere, so every value is checked where it is read. */
export type Item = Record<string, unknown>;

export const ARTICLE_TYPE = /Article$|^BlogPosting$|^Report$|^Recipe$|^HowTo$|^Review$/;
export const THREAD_TYPE = /^(DiscussionForumPosting|SocialMediaPosting|Question)$/;

const isItem = (value: unknown): value is Item => typeof value === "object" && value !== null && !Array.isArray(value);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

export const itemsIn = (value: unknown): Item[] => listOf(value).filter(isItem);

export function jsonIn(text: string): unknown {
  try {
    // Templates leave raw line breaks inside strings, which JSON forbids.
    return JSON.parse(text.replace(/[\n\r\t]/g, " "));
  } catch {
    return null;
  }
}

/** Top-level objects, `@graph` members and main entities, except an FAQ's questions, which would pass for a thread. */
export function jsonLdItems(tree: Tree): Item[] {
  return tree
    .tagged("script")
    .filter((script) => script.attr("type")?.toLowerCase() === "application/ld+json")
    .flatMap((script) => itemsIn(jsonIn(script.text)))
    .flatMap((item) => [item, ...itemsIn(item["@graph"])])
    .flatMap((item) => (isOfType(item, /^FAQPage$/) ? [item] : [item, ...itemsIn(item.mainEntity)]));
}

export function isOfType(item: Item, type: RegExp): boolean {
  return listOf(item["@type"]).some((name) => typeof name === "string" && type.test(name));
}

export function stringIn(value: unknown): string | undefined {
  const [first] = listOf(value);
  return (typeof first === "string" && first.trim()) || undefined;
}

/** The name and URL of each author, following references to other objects of the page. */
export function authorsOf(item: Item, all: Item[]): { name: string; url: string | undefined }[] {
  return listOf(item.author ?? item.creator).flatMap((value) => {
    const id = isItem(value) && !value.name && value["@id"];
    const author = id ? all.find((other) => other["@id"] === id && other.name) : value;
    const name = stringIn(isItem(author) ? author.name : author);
    return name ? [{ name: decodeHTML(name), url: isItem(author) ? stringIn(author.url) : undefined }] : [];
  });
}

export function imagesOf(item: Item, all: Item[]): string[] {
  return listOf(item.image).flatMap((value) => {
    const id = isItem(value) && !value.url && value["@id"];
    const image = id ? all.find((other) => other["@id"] === id) : value;
    return stringIn(isItem(image) ? (image.contentUrl ?? image.url) : image) ?? [];
  });
}
