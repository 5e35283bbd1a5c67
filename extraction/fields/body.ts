import type { Draft, Region } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import { outermost, type Test } from "../html/select.ts";
import { isBlock, proseOf } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { eachAround } from "../thread/regions.ts";
import { imagesAndMediaIn } from "./images.ts";

const NOT_PROSE = Hint.control | Hint.share | Hint.advert | Hint.edited;
const LONGEST_CONTROL = 200;

/** An inline element next to text, such as a word with a tooltip, is part of the sentence. */
function isInSentence(node: Node): boolean {
  const isSiblingRun = (other: Node | undefined): boolean =>
    other?.tag === "" && other.parent === node.parent && other.chars > 1;
  return !isBlock(node) && (isSiblingRun(node.tree.nodes[node.index - 1]) || isSiblingRun(node.tree.nodes[node.end]));
}

function isTemplateElement(node: Node, body: Node): boolean {
  if (node.tag === "button" || node.hints & Hint.signature) return node.chars < body.chars;
  // A class such as `post-actions-enabled` may be on the post's text itself, so large elements are kept.
  if (node.chars > LONGEST_CONTROL || node.chars === body.chars) return false;
  if (node.hints & Hint.hidden) return !node.closest(({ hints }) => (hints & Hint.spoiler) !== 0, 3);
  if (!(node.hints & NOT_PROSE) || isInSentence(node)) return false;
  return !node.closest(({ tag }) => tag === "pre" || tag === "code", 3);
}

/** A post's text, quotes, images and media, including attachments shown outside its body. */
export function contentOf(
  page: ParsedPage,
  region: Region,
  isTemplateRun: Test = () => false,
): Pick<Draft, "text" | "quotes" | "images" | "media"> {
  const { body, remove } = region;
  const removed = (node: Node): boolean => node.tag !== "" && remove?.(node) === true;
  const attachments: Node[] = [];
  eachAround(region, (node) => {
    if (node.hints & Hint.attachment && !node.contains(body)) attachments.push(node);
  });
  const skip = (node: Node): boolean =>
    isTemplateRun(node) ||
    (node.tag !== "" && (node.tag === "noscript" || isTemplateElement(node, body) || removed(node)));
  return { ...proseOf(body, skip), ...imagesAndMediaIn(page, [body, ...outermost(attachments)], removed) };
}
