import { compile, type Options } from "css-select";
import { lineOf } from "./text.ts";
import type { Node, Tree } from "./tree.ts";

/** Selectors such as `:last-child` ask for the same list once for each of its members. */
const childLists = new WeakMap<Node, Node[]>();

function childrenOf(parent: Node): Node[] {
  const children = childLists.get(parent) ?? parent.children();
  childLists.set(parent, children);
  return children;
}

const adapter: NonNullable<Options<Node, Node>["adapter"]> = {
  isTag: (node): node is Node => node.tag !== "" && node.parent !== null,
  getName: (node) => node.tag,
  getParent: (node) => node.parent,
  getChildren: (node) => node.children(),
  getSiblings: (node) => (node.parent ? childrenOf(node.parent) : [node]),
  getAttributeValue: (node, name) =>
    name === "class" ? node.classes.source : name === "id" ? node.id : node.attr(name),
  hasAttrib: (node, name) => node.attr(name) !== undefined,
  getText: lineOf,
  removeSubsets: (nodes) => nodes,
};

export type Test = (node: Node) => boolean;

const compiled = new Map<string, Test>();

/** A CSS selector as a test of one node. It throws on one that is not valid. */
export function matcher(selector: string): Test {
  let test = compiled.get(selector);
  if (!test) {
    test = compile<Node, Node>(selector, { adapter, cacheResults: false });
    compiled.set(selector, test);
  }
  return test;
}

/** The elements that a selector picks, in document order. */
export function select(tree: Tree, selector: string): Node[] {
  const test = matcher(selector);
  // Where one simple selector ends in a class, only the elements with that class need testing.
  const name = /^[\w .>-]*\.([\w-]+)$/.exec(selector)?.[1];
  return (name ? tree.classed(name) : tree.nodes).filter((node) => node.tag !== "" && test(node));
}

/** Drops nodes that are inside another of the list, which must be in document order. */
export function outermost(nodes: Node[]): Node[] {
  let end = 0;
  return nodes.filter((node) => {
    if (node.index < end) return false;
    end = node.end;
    return true;
  });
}

/** Drops nodes that contain another of the list, which must be in document order. */
export function innermost(nodes: Node[]): Node[] {
  return nodes.filter((node, at) => (nodes[at + 1]?.index ?? node.end) >= node.end);
}
