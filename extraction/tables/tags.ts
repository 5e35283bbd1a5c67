/** How the HTML standard treats each element, as far as the miner needs to know. */

const set = (names: string): ReadonlySet<string> => new Set(names.split(" "));

export const VOID_TAGS = set(
  "area base basefont br col embed frame hr img input keygen link meta param source track wbr",
);

/** Their text is code, a control's value or a fallback, and never prose. */
export const NON_TEXT_TAGS = set(
  "script style title svg select textarea iframe noembed noframes object canvas datalist video audio rp annotation",
);

/** They end an open paragraph. */
export const SECTION_TAGS = set(
  "address article aside blockquote center details div dl fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 " +
    "header hr main menu nav ol p pre section summary table ul",
);

/** They start a new line. */
export const LINE_TAGS = set("br li dd dt tr caption legend body");

export const CELL_TAGS = set("td th");

export const HEADING_TAGS = set("h1 h2 h3 h4 h5 h6");

/** A stray end tag inside one of these does not close anything outside it. */
export const TABLE_TAGS = set("table tbody thead tfoot tr td th");

/** A start tag closes the nearest open element of `closes`, unless one of `within` is nearer. */
export const IMPLIED_ENDS: Record<string, { closes: string[]; within: string[] }> = {
  li: { closes: ["li"], within: ["ul", "ol", "menu", "table", "blockquote", "article", "section"] },
  dd: { closes: ["dd", "dt"], within: ["dl", "table"] },
  dt: { closes: ["dd", "dt"], within: ["dl", "table"] },
  tr: { closes: ["tr"], within: ["table"] },
  td: { closes: ["td", "th"], within: ["table"] },
  th: { closes: ["td", "th"], within: ["table"] },
  tbody: { closes: ["tbody", "thead"], within: ["table"] },
  a: { closes: ["a"], within: ["div", "table", "li", "article", "section"] },
  button: { closes: ["button"], within: ["table"] },
  body: { closes: ["head"], within: [] },
};
