// The HTML parser. It builds a flat `Tree` from the events of htmlparser2's tokenizer, and closes unclosed elements by
// a subset of the HTML standard's rules.
import { decodeHTML } from "entities/decode";
import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { HEADING_TAGS, IMPLIED_ENDS, NON_TEXT_TAGS, SECTION_TAGS, TABLE_TAGS, VOID_TAGS } from "../tables/tags.ts";
import { Hint, type Names, namesIn } from "./hints.ts";
import { type ClassList, isNamed, Node, Tree } from "./tree.ts";

/** Browsers stop nesting at this depth too. It bounds every walk towards the root. */
const MAX_DEPTH = 512;

/** Ten times what the largest real pages have. Past it, one page could take a gigabyte. */
const MAX_PARTS = 1_000_000;

export class TooComplex extends Error {}

export function parse(html: string): Tree {
  const builder = new Builder(html);
  tokenize(html, builder);
  return builder.tree;
}

/** Takes the place of htmlparser2's Parser, which is quadratic in depth and makes an object of every attribute. */
class Builder implements TokenizerCallbacks {
  readonly tree: Tree;
  private readonly html: string;
  private readonly tags: Tags;
  private readonly classLists = new Map<Names, ClassList>();
  private readonly stack: Tag[] = [];
  private readonly links: Node[];
  private readonly pres: Node[];
  private readonly svgs: Node[];
  private current: Node;
  /** The element whose attributes are being read. */
  private opening: Node;
  private parts = 0;
  private nonTextDepth = 0;
  private spaced = false;

  constructor(html: string) {
    this.html = html;
    this.tree = new Tree(html);
    this.tags = new Tags(this.tree);
    this.current = this.opening = this.tree.root;
    this.links = this.tags.named("a").open;
    this.pres = this.tags.named("pre").open;
    this.svgs = this.tags.named("svg").open;
  }

  onopentagname(start: number, end: number): void {
    const tag = this.tags.at(start, end);
    if (tag.endsParagraph && this.svgs.length > 0) this.closeNearest(["svg"], ["foreignobject"]);
    if (tag.endsParagraph && this.current.tag === "p") this.pop();
    if (tag.implied) this.closeNearest(tag.implied.closes, tag.implied.within);
    if (this.current.depth >= MAX_DEPTH) this.pop();
    this.opening = this.add(tag.name);
    this.opening.firstSpan = this.opening.endSpan = this.tree.spans.length;
    this.opening.path = (Math.imul(this.current.path, 8191) + tag.number) & 0x3fffffff;
    tag.all.push(this.opening);
    if (tag.isVoid) return;
    this.current = this.opening;
    this.stack.push(tag);
    tag.open.push(this.opening);
    if (tag.isNonText) this.nonTextDepth++;
  }

  onattribname(start: number, end: number): void {
    this.count();
    this.opening.endSpan = this.tree.spans.push(start, end, end, end);
  }

  onattribdata(start: number, end: number): void {
    const { html, opening: node } = this;
    const { spans } = this.tree;
    const from = spans[spans.length - 4] as number;
    const to = spans[spans.length - 3] as number;
    spans[spans.length - 2] = start;
    spans[spans.length - 1] = end;
    // No selector needs the elements inside a non-text element such as `<svg>` or `<select>`.
    if (this.nonTextDepth > 1 || (this.nonTextDepth === 1 && !NON_TEXT_TAGS.has(node.tag))) return;
    if (isNamed(html, from, to, "class")) this.setClasses(node, html.slice(start, end));
    else if (isNamed(html, from, to, "id")) {
      node.id = html.slice(start, end);
      node.hints |= namesIn(node.id.replace(/\d+/g, "")).hints;
    } else if (isNamed(html, from, to, "itemprop")) {
      node.itemprop = html.slice(start, end);
      node.hints |= namesIn(node.itemprop).hints;
      this.tree.withItemprop.push(node);
    } else if (isNamed(html, from, to, "role")) node.hints |= namesIn(html.slice(start, end)).hints;
    else if (isNamed(html, from, to, "style") && /display:\s*none/i.test(html.slice(start, end)))
      node.hints |= Hint.hidden;
  }

  onselfclosingtag(): void {
    // Taken as open, a `<textarea/>` would swallow the rest of the page.
    if (this.nonTextDepth > 0 && this.current === this.opening) this.pop();
  }

  onclosetag(start: number, end: number): void {
    const { name, open } = this.tags.at(start, end);
    // Pages put content after these, and browsers show it.
    if (name === "body" || name === "html") return;
    if (name === this.current.tag || (HEADING_TAGS.has(name) && HEADING_TAGS.has(this.current.tag))) this.pop();
    else if (name === "br" || (name === "p" && open.length === 0)) this.add("br");
    else if (open.length === 0) return;
    else if (name === "table") this.closeNearest([name], []);
    else if (TABLE_TAGS.has(name) || SECTION_TAGS.has(name) || name === "li") this.closeNearest([name], ["table"]);
    else this.closeNearest([name], NON_TEXT_TAGS.has(name) || name === "a" ? ["table"] : ["table", "div"]);
  }

  ontext(start: number, end: number): void {
    const { html, current } = this;
    if (this.nonTextDepth > 0) {
      if (current.tag === "script" || current.tag === "title") current.text += html.slice(start, end);
      return;
    }
    let first = start;
    let last = end;
    while (first < end && html.charCodeAt(first) <= 32) first++;
    while (last > first && html.charCodeAt(last - 1) <= 32) last--;
    const verbatim = this.pres.length > 0;
    if (first > start && !verbatim) this.spaced = true;
    if (first === end && !verbatim) return;
    const node = this.add("");
    const source = verbatim ? html.slice(start, end) : html.slice(first, last);
    node.text = source.includes("&") ? decodeHTML(source) : source;
    node.chars = node.text.trim().length;
    if (this.links.length > 0) node.linkChars = node.chars;
    current.chars += node.chars;
    current.linkChars += node.linkChars;
    this.spaced = last < end && !verbatim;
  }

  onend(): void {
    while (this.stack.length > 0) this.pop();
    this.tree.root.end = this.tree.nodes.length;
  }

  isInForeignContext(): boolean {
    return this.svgs.length > 0;
  }

  onattribend(): void {}
  onattribentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onopentagend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private count(): void {
    if (++this.parts > MAX_PARTS)
      throw new TooComplex(`It has over ${MAX_PARTS} elements, attributes and runs of text`);
  }

  private add(tag: string): Node {
    this.count();
    const node = new Node(this.tree, tag, this.current);
    node.spaced = this.spaced;
    this.spaced = false;
    return node;
  }

  private pop(): void {
    const node = this.current;
    const tag = this.stack.pop() as Tag;
    tag.open.pop();
    if (tag.isNonText) this.nonTextDepth--;
    node.end = this.tree.nodes.length;
    this.current = node.parent as Node;
    this.current.chars += node.chars;
    this.current.linkChars += node.linkChars;
  }

  private closeNearest(names: string[], within: string[]): void {
    const depth = this.tags.depthOfNearest(names);
    if (depth > 0 && depth > this.tags.depthOfNearest(within)) while (this.current.depth >= depth) this.pop();
  }

  private setClasses(node: Node, value: string): void {
    const known = namesIn(value);
    let list = this.classLists.get(known);
    if (!list) {
      list = { source: value, names: known.names, hints: known.hints, nodes: [] };
      this.tree.classLists.push(list);
      this.classLists.set(known, list);
    }
    list.nodes.push(node);
    node.classes = list;
    node.hints |= list.hints;
  }
}

/** What the parser knows about one tag name on one page. */
interface Tag {
  name: string;
  number: number;
  isVoid: boolean;
  isNonText: boolean;
  endsParagraph: boolean;
  implied: (typeof IMPLIED_ENDS)[string] | undefined;
  all: Node[];
  open: Node[];
}

class Tags {
  private readonly tree: Tree;
  private readonly tags = new Map<string, Tag>();
  private readonly shortTags = new Map<number, Tag>();

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** The depth of the innermost open element with one of the names, or 0. */
  depthOfNearest(names: string[]): number {
    let depth = 0;
    for (const name of names) depth = Math.max(depth, this.tags.get(name)?.open.at(-1)?.depth ?? 0);
    return depth;
  }

  /** Looks up a short name by packing its letters into a number, which avoids slicing and hashing a string. */
  at(start: number, end: number): Tag {
    if (end - start > 4) return this.named(this.tree.html.slice(start, end));
    let key = 0;
    for (let at = start; at < end; at++) key = key * 128 + Math.min(this.tree.html.charCodeAt(at), 127);
    let tag = this.shortTags.get(key);
    if (!tag) {
      tag = this.named(this.tree.html.slice(start, end));
      this.shortTags.set(key, tag);
    }
    return tag;
  }

  named(spelled: string): Tag {
    let tag = this.tags.get(spelled);
    if (tag) return tag;
    const name = spelled.toLowerCase();
    tag = this.tags.get(name) ?? {
      name,
      number: this.tags.size + 1,
      isVoid: VOID_TAGS.has(name),
      isNonText: NON_TEXT_TAGS.has(name),
      endsParagraph: SECTION_TAGS.has(name),
      implied: Object.hasOwn(IMPLIED_ENDS, name) ? IMPLIED_ENDS[name] : undefined,
      all: [],
      open: [],
    };
    this.tags.set(spelled, tag).set(name, tag);
    this.tree.byTag.set(name, tag.all);
    return tag;
  }
}

interface Cursor {
  buffer: string;
  index: number;
}

/**
 * Overrides the tokenizer's method, which steps through text, scripts and attribute values one character at a time and
 * costs a tenth of the miner's time. Correct only if the whole page is passed in one `write`.
 */
function fastForwardTo(this: Cursor, code: number): boolean {
  const found = this.buffer.indexOf(String.fromCharCode(code), this.index + 1);
  this.index = found < 0 ? this.buffer.length - 1 : found;
  return found >= 0;
}

class SkippingTokenizer extends Tokenizer {}
Object.assign(SkippingTokenizer.prototype, { fastForwardTo });

/** Entities are left to be decoded in the few runs that have any, which lets the tokenizer skip ahead. */
export function tokenize(html: string, callbacks: TokenizerCallbacks): void {
  const tokenizer = new SkippingTokenizer({ decodeEntities: false, recognizeSelfClosing: true }, callbacks);
  tokenizer.write(html);
  tokenizer.end();
}
