import { addTo, type ClassList, membersOf, type Node, type Tree } from "../html/tree.ts";

const CONTAINERS = new Set("div td li dd p article section blockquote span font tr table pre main".split(" "));

const CLASSES_TRIED = 16;

/** A group needs one member with this much text. */
export const SHORTEST_PROSE = 15;

const isContainer = ({ tag }: Node): boolean => CONTAINERS.has(tag) || tag.includes("-");

/**
 * Sets of elements that one line of a template may have made: those that share a class, an id but for its number, or a
 * place in the tree. Each is in document order.
 */
export function repeatedGroups(tree: Tree, leastChars: number): Node[][] {
  const groups = new Map<string | number, Node[]>();
  const places = new Int32Array(tree.nodes.length);
  const counts = new Int32Array(tree.nodes.length);
  for (const node of tree.nodes) {
    if (!node.tag || !node.parent) continue;
    const { parent, classes } = node;
    const nth = counts[parent.index] as number;
    counts[parent.index] = nth + 1;
    if (!isContainer(node)) continue;
    if (/\d/.test(node.id)) addTo(groups, `#${node.id.replace(/\d+/g, "")}`, node);
    // Plain elements are told apart by which child they are, and by which child their parent is.
    if (classes.names.length === 0) {
      addTo(groups, -1 - node.path, node);
      addTo(groups, node.path + nth * 2 ** 30, node);
      if (node.tag === "td") {
        addTo(groups, `${node.path}/${nth}/${places[parent.index]}`, node);
        addTo(groups, `${node.path}/${nth}/${node.end === parent.end}/${node.attr("colspan")}`, node);
      }
      if (parent.classes.names.length > 0) addTo(groups, `${parent.classes.names[0]}>${node.tag}`, node);
    }
    places[node.index] = nth;
  }
  const all = [...groups.values()];
  const byClass = new Map<string, ClassList[]>();
  for (const list of tree.classLists) for (const name of list.names.slice(0, CLASSES_TRIED)) addTo(byClass, name, list);
  for (const lists of byClass.values()) {
    if (!lists.some(({ nodes }) => nodes.some((node) => node.chars - node.linkChars >= SHORTEST_PROSE))) continue;
    const nodes = membersOf(lists).filter(isContainer);
    if (!isWorthTrying(nodes, leastChars)) continue;
    const byPath = new Map<number, Node[]>();
    for (const node of nodes) addTo(byPath, node.path, node);
    all.push(nodes);
    if (byPath.size > 1) for (const part of byPath.values()) all.push(part);
  }
  const distinct = new Map<string, Node[]>();
  for (const nodes of all) {
    if (isWorthTrying(nodes, leastChars))
      distinct.set(`${nodes.length}/${nodes.reduce((sum, { index }) => sum + index * index, 0)}`, nodes);
  }
  return [...distinct.values()];
}

function isWorthTrying(nodes: Node[], leastChars: number): boolean {
  return nodes.length >= 2 && nodes.reduce((sum, node) => sum + node.chars - node.linkChars, 0) >= leastChars;
}
