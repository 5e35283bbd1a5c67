/** File names of the pictures that hosts send in place of a missing one. */
const PLACEHOLDER_NAME =
  /^(un-?available|not-?(available|found)|removed|deleted|missing|placeholder|no-?(image|photo|pic|picture)|(no-?)?hot-?link(ing)?|404)$/;

/** Words that such a name may have besides. Any other, as in `cast-removed.jpg`, marks somebody's own picture. */
const FILLER = /^(image|img|photo|picture|file|default|error|is|was|en|[a-z]|small|medium|large|\d+x\d+)$/;

const nameOf = (url: string): string => new URL(url).pathname.toLowerCase().replace(/^.*\/|\.\w+$/g, "");

function hasPlaceholderName(url: string): boolean {
  const words = nameOf(url).split(/[^a-z0-9]+/);
  while (FILLER.test(words[0] ?? "")) words.shift();
  while (!PLACEHOLDER_NAME.test(words.join("-")) && FILLER.test(words.at(-1) ?? "")) words.pop();
  return PLACEHOLDER_NAME.test(words.join("-"));
}

/** Whether a request for `asked` was redirected to a stand-in. A picture that was asked for by such a name is real. */
export function isPlaceholder(requested: string, served: string): boolean {
  return hasPlaceholderName(served) && !hasPlaceholderName(requested);
}

/** Whether a redirect led to a file that the URL asked for does not name, rather than to another place of the same. */
export function isDiverted(requested: string, served: string): boolean {
  const { pathname, search } = new URL(requested);
  return requested !== served && !(pathname + search).toLowerCase().includes(nameOf(served));
}
