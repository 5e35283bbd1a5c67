import type { DraftImage } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import type { Test } from "../html/select.ts";
import { lineOf, oneLine } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import * as table from "../tables/media.ts";
import { best } from "./columns.ts";

const DECORATION = Hint.avatar | Hint.advert | Hint.signature;
const BACKGROUND = /background(?:-image)?\s*:[^;(]{0,80}url\(\s*["']?([^"')]+)/i;
const PICTURE_SOURCES = 12;

function firstUrl(page: ParsedPage, references: (string | undefined)[]): string | null {
  for (const reference of references) {
    const url = reference?.startsWith("data:") ? null : page.resolve(reference);
    if (url && !table.PLACEHOLDER_URL.test(url)) return url;
  }
  return null;
}

const valuesOf = (node: Node, names: string[]): (string | undefined)[] => names.map((name) => node.attr(name));

/** The largest copy in the image's `srcset` and in those of its `<picture>`. */
function largest(image: Node): string | undefined {
  const picture = image.closest(({ tag, end, index }) => tag === "picture" && end - index <= PICTURE_SOURCES, 2);
  const elements = [image, ...(picture?.children().filter(({ tag }) => tag === "source") ?? [])];
  const sources = elements.flatMap((node) => parseSrcset(valuesOf(node, table.SRCSET_ATTRIBUTES).find(Boolean) ?? ""));
  return best(sources.filter(({ url }) => !url.startsWith("data:")).map(({ url, size }) => ({ url, score: size })))
    ?.url;
}

function linkedOriginal(page: ParsedPage, node: Node): string | null {
  const href = node.closest(({ tag }) => tag === "a", 3)?.attr("href") ?? "";
  const isImage = table.IMAGE_FILE.test(href) || table.ATTACHMENT_URL.test(`/${href}`);
  return isImage && !table.IMAGE_PAGE.test(href) ? page.resolve(href) : null;
}

function captionOf(node: Node): string | null {
  const isFigure = (around: Node): boolean => around.tag === "figure" || (around.hints & Hint.caption) !== 0;
  const figure = node.parent?.closest(
    (around) => isFigure(around) && around.chars > 0 && around.end - around.index < 60,
    4,
  );
  const caption = figure?.find(
    (part) => part.tag === "figcaption" || (part !== figure && part.chars > 0 && (part.hints & Hint.caption) !== 0),
  );
  return (caption && lineOf(caption)) || null;
}

function isIconSized(node: Node): boolean {
  const sides = valuesOf(node, ["width", "height"]).flatMap((side) =>
    /^\d+(px)?$/.test(side ?? "") ? [Number.parseInt(side ?? "", 10)] : [],
  );
  return sides.length > 0 && Math.max(...sides) <= table.ICON_SIDE;
}

/** An image from its URL alone. Null for decoration, such as an avatar or a logo. */
export function imageAt(shown: string | null, original: string | null = null): DraftImage | null {
  const known = original ?? shown;
  if (!known) return null;
  const url = original ?? table.FULL_SIZE_GUESSES.reduce((guess, [scaled, full]) => guess.replace(scaled, full), known);
  if (table.DECORATION_URL.test(url)) return null;
  return { url, fallbackUrl: url === shown ? null : shown, alt: null, caption: null };
}

function imageOf(page: ParsedPage, node: Node): DraftImage | null {
  if (node.tag === "img") {
    if (node.hints & Hint.icon || /^:\S+$/.test(node.attr("alt") ?? "")) return null;
    const shown = firstUrl(page, [largest(node), ...valuesOf(node, table.SOURCE_ATTRIBUTES)]);
    const original = linkedOriginal(page, node) ?? firstUrl(page, valuesOf(node, table.FULL_SIZE_ATTRIBUTES));
    const isLazy = shown !== page.resolve(node.attr("src"));
    // A lazy image may have the size of its one-pixel placeholder.
    if (!original && isIconSized(node) && !(isLazy && node.attr("width") === "1")) return null;
    return imageAt(shown, original);
  }
  if (node.tag === "a" && node.end <= node.index + 2 && node.chars > 0) {
    const url = linkedOriginal(page, node);
    if (url && (table.IMAGE_FILE.test(url) || table.IMAGE_FILE.test(lineOf(node)))) return imageAt(url);
  }
  const style = node.attr("style");
  const background = style?.includes("url(") ? BACKGROUND.exec(style)?.[1] : undefined;
  const reference = background ?? table.BACKGROUND_ATTRIBUTES.find((name) => node.attr(name));
  if (!reference || node.hints & Hint.icon) return null;
  return imageAt(firstUrl(page, [background, ...valuesOf(node, table.BACKGROUND_ATTRIBUTES)]));
}

function mediaOf(page: ParsedPage, node: Node): string | null {
  const isPlayer =
    node.tag === "video" || node.tag === "audio" || (node.tag === "source" && node.parent?.tag !== "picture");
  if (!isPlayer && node.tag !== "iframe" && node.tag !== "embed" && node.tag !== "a") return null;
  const reference = node.tag === "a" ? node.attr("href") : node.attr("data-src") || node.attr("src");
  return reference && (isPlayer || table.MEDIA_FILE.test(reference) || table.PLAYER_URL.test(reference))
    ? page.resolve(reference)
    : null;
}

/** Removes duplicate URLs. A duplicate supplies the alt text or caption that the first lacks. */
export function distinctImages(images: (DraftImage | null)[]): DraftImage[] {
  const byUrl = new Map<string, DraftImage>();
  for (const image of images) {
    if (!image) continue;
    const first = byUrl.get(image.url) ?? image;
    byUrl.set(image.url, { ...first, alt: first.alt ?? image.alt, caption: first.caption ?? image.caption });
  }
  return [...byUrl.values()];
}

/** The images, at full size, and the video and audio in some subtrees. */
export function imagesAndMediaIn(
  page: ParsedPage,
  roots: Node[],
  skip: Test,
): { images: DraftImage[]; media: string[] } {
  const images: DraftImage[] = [];
  const media = new Set<string>();
  for (const root of roots) {
    for (let at = root.index; at < root.end; at++) {
      const node = root.tree.at(at);
      if (!node.tag) continue;
      const isDecoration = (node.hints & DECORATION) !== 0 && node.chars * 2 <= root.chars;
      if (node !== root && (isDecoration || node.tag === "svg" || skip(node))) at = node.end - 1;
      else if (node.firstSpan < node.endSpan) {
        const image = imageOf(page, node);
        if (image) images.push({ ...image, alt: oneLine(node.attr("alt") ?? "") || null, caption: captionOf(node) });
        const url = mediaOf(page, node);
        if (url) media.add(url);
      }
    }
  }
  return { images: distinctImages(images), media: [...media] };
}

/** All images of the page except decoration, including URLs found only in scripts. */
export function galleryOf(page: ParsedPage): DraftImage[] {
  const isNavOrFooter = ({ tag }: Node): boolean => tag === "nav" || tag === "footer";
  const named = page.tree
    .tagged("script")
    .flatMap(
      ({ text }) =>
        text.replace(/\\\/|\\u002f/gi, "/").match(/(?<=["'])(?:https?:)?\/[^\s"'<>\\]{1,500}(?=\\?["'])/g) ?? [],
    )
    .filter((reference) => table.IMAGE_FILE.test(reference));
  return distinctImages([
    ...imagesAndMediaIn(page, [page.tree.root], isNavOrFooter).images,
    ...named.map((reference) => imageAt(firstUrl(page, [reference]))),
  ]);
}

/**
 * Splits a `srcset` as the HTML standard does: a URL runs to the next white space, so it may hold commas. `size` is the
 * width in pixels or the pixel density, whichever is given.
 */
export function parseSrcset(srcset: string): { url: string; size: number }[] {
  const sources = [];
  const next = /[^\s,]\S*/g;
  for (let match = next.exec(srcset); match; match = next.exec(srcset)) {
    let url = match[0];
    let descriptor = "";
    if (url.endsWith(",")) while (url.endsWith(",")) url = url.slice(0, -1);
    else {
      const comma = srcset.indexOf(",", next.lastIndex);
      const end = comma < 0 ? srcset.length : comma;
      descriptor = srcset.slice(next.lastIndex, end);
      next.lastIndex = end;
    }
    sources.push({ url, size: Number.parseFloat(descriptor) || 1 });
  }
  return sources;
}
