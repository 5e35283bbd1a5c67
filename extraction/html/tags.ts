import { IMPLIED_ENDS, SECTION_TAGS, SILENT_TAGS, VOID_TAGS } from "../tables/tags.ts";
import type { Node, Tree } from "./tree.ts";

/** What the parser knows about one tag name on one page. */
export interface Tag {
  name: string;
  number: number;
  isVoid: boolean;
  isSilent: boolean;
  endsParagraph: boolean;
  implied: (typeof IMPLIED_ENDS)[string] | undefined;
  all: Node[];
  open: Node[];
}

/** The tag names of the page being parsed. */
export class Tags {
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

  /** Looks short names up by their letters as one number, which saves cutting and hashing a string for each tag. */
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
      isSilent: SILENT_TAGS.has(name),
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
