/** File names of the pictures that hosts send in place of a missing one. */
const PLACEHOLDER_NAME =
  /(^|[^a-z0-9])(un-?available|not[-_]?(available|found)|removed|deleted|missing|placeholder|no[-_]?(image|photo|pic|picture)|(no[-_]?)?hot-?link\w*|404)([^a-z0-9]|$)/i;

const nameOf = (url: string): string => new URL(url).pathname.split("/").at(-1) ?? "";

/** Whether a request for `asked` was redirected to a stand-in. A picture that was asked for by such a name is real. */
export function isPlaceholder(asked: string, served: string): boolean {
  return asked !== served && PLACEHOLDER_NAME.test(nameOf(served)) && !PLACEHOLDER_NAME.test(asked);
}
