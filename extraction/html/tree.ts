import { decodeHTMLAttribute } from "entities/decode";

/** The elements of a page that share one `class` attribute. */
export interface ClassList {
  source: string;
  names: string[];
  hints: number;
  nodes: Node[];
}

const NO_CLASSES: ClassList = { source: "", names: [], hints: 0, nodes: [] };

/**
 * A page as one array in document order. A subtree is a range of it, so nothing recurses, and attributes stay in the
 * source until they are asked for.
 */
export class Tree {
  readonly html: string;
  readonly nodes: Node[] = [];
  /** Four offsets into `html` for each attribute: the start and end of its name, then of its value. */
  readonly spans: number[] = [];
  readonly byTag = new Map<string, Node[]>();
  readonly classLists: ClassList[] = [];
  readonly withItemprop: Node[] = [];
  readonly root: Node;

  constructor(html: string) {
    this.html = html;
    this.root = new Node(this, "#root", null);
  }

  tagged(tag: string): Node[] {
    return this.byTag.get(tag) ?? [];
  }

  /** The elements with a class, in document order. */
  classed(name: string): Node[] {
    return membersOf(this.classLists.filter(({ names }) => names.includes(name)));
  }

  at(index: number): Node {
    return this.nodes[index] as Node;
  }
}

/** An element, or a text node (a "run"), whose `tag` is empty. */
export class Node {
  readonly tree: Tree;
  readonly tag: string;
  readonly parent: Node | null;
  readonly index: number;
  readonly depth: number;
  /** The index after the last descendant. */
  end: number;
  /** A run's text, or the source of a script or title. */
  text = "";
  /** Preceded by white space, which has no node of its own. */
  spaced = false;
  id = "";
  itemprop = "";
  classes = NO_CLASSES;
  hints = 0;
  /** Visible characters in the subtree, and how many of them are in links. */
  chars = 0;
  linkChars = 0;
  /** A hash of the tag path from the root. The same part of each repeated post has the same one. */
  path = 0;
  firstSpan = 0;
  endSpan = 0;

  constructor(tree: Tree, tag: string, parent: Node | null) {
    this.tree = tree;
    this.tag = tag;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.index = tree.nodes.length;
    this.end = this.index + 1;
    tree.nodes.push(this);
  }

  /** `name` is in lower case. */
  attr(name: string): string | undefined {
    const { html, spans } = this.tree;
    for (let at = this.firstSpan; at < this.endSpan; at += 4) {
      if (isNamed(html, spans[at] as number, spans[at + 1] as number, name)) {
        const value = html.slice(spans[at + 2], spans[at + 3]);
        return value.includes("&") ? decodeHTMLAttribute(value) : value;
      }
    }
    return undefined;
  }

  /** A node contains itself. */
  contains(other: Node): boolean {
    return other.index >= this.index && other.index < this.end;
  }

  children(): Node[] {
    const children: Node[] = [];
    for (let at = this.index + 1; at < this.end; at = this.tree.at(at).end) children.push(this.tree.at(at));
    return children;
  }

  /** The first node of the subtree, itself included, that passes the test. */
  find(test: (node: Node) => boolean): Node | undefined {
    for (let at = this.index; at < this.end; at++) if (test(this.tree.at(at))) return this.tree.at(at);
    return undefined;
  }

  /** The nearest of itself and its ancestors that passes the test, at most `levels` up. */
  closest(test: (node: Node) => boolean, levels = Number.POSITIVE_INFINITY): Node | undefined {
    for (let node: Node | null = this; node && this.depth - node.depth <= levels; node = node.parent) {
      if (test(node)) return node;
    }
    return undefined;
  }
}

/** Compares a range of the source with a lower-case name, without allocating a string. */
export function isNamed(html: string, start: number, end: number, name: string): boolean {
  if (end - start !== name.length) return false;
  for (let at = 0; at < name.length; at++) {
    if ((html.charCodeAt(start + at) | 0x20) !== (name.charCodeAt(at) | 0x20)) return false;
  }
  return true;
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** The elements of some class lists, in document order. */
export function membersOf(lists: ClassList[]): Node[] {
  return lists.length === 1
    ? (lists[0] as ClassList).nodes
    : lists.flatMap(({ nodes }) => nodes).sort((a, b) => a.index - b.index);
}
