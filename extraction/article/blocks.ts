import { isBlock } from "../html/text.ts";
import type { Node, Tree } from "../html/tree.ts";

/** A paragraph, heading, list item or cell: text that no other block element interrupts. */
export interface Block {
  /** The nearest block element around it. */
  element: Node;
  runs: Node[];
  text: string;
  chars: number;
  linkChars: number;
}

export const charsOf = (blocks: Block[]): number => blocks.reduce((sum, { chars }) => sum + chars, 0);

/** The blocks of a page in order, leaving out the nodes that `masked` flags. */
export function blocksOf(tree: Tree, masked: Uint8Array): Block[] {
  const blocks: Block[] = [];
  const open: Node[] = [tree.root];
  let block: Block | null = null;
  for (const node of tree.nodes) {
    while ((open.at(-1) as Node).end <= node.index) {
      open.pop();
      block = null;
    }
    const isBreak = node.tag === "br";
    if (isBreak && tree.nodes[node.index + 1]?.tag === "br") block = null;
    else if (node.tag && !isBreak && isBlock(node)) {
      open.push(node);
      block = null;
    } else if (!node.tag && !masked[node.index] && (node.chars > 0 || block)) {
      if (!block) {
        block = { element: open.at(-1) as Node, runs: [], text: "", chars: 0, linkChars: 0 };
        blocks.push(block);
      }
      block.runs.push(node);
      block.text += block.text ? ` ${node.text}` : node.text;
      block.chars += node.chars;
      block.linkChars += node.linkChars;
    }
  }
  return blocks;
}
