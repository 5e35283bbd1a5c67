/** File names of the images that hosts send in place of a missing one. */
const PLACEHOLDER_NAME =
  /^(un-?available|not-?(available|found)|removed|deleted|missing|placeholder|no-?(image|photo|pic|picture)|(no-?)?hot-?link(ing)?|404)$/;

/** Extra words that such a name may have. Any other word, as in `cast-removed.jpg`, means a real image. */
const FILLER = /^(image|img|photo|picture|file|default|error|is|was|en|[a-z]|small|medium|large|\d+x\d+)$/;

const nameOf = (url: string): string => new URL(url).pathname.toLowerCase().replace(/^.*\/|\.\w+$/g, "");

function hasPlaceholderName(url: string): boolean {
  const words = nameOf(url).split(/[^a-z0-9]+/);
  while (FILLER.test(words[0] ?? "")) words.shift();
  while (!PLACEHOLDER_NAME.test(words.join("-")) && FILLER.test(words.at(-1) ?? "")) words.pop();
  return PLACEHOLDER_NAME.test(words.join("-"));
}

/** Whether a request was redirected to a placeholder. An image that was requested by such a name is real. */
export function isPlaceholder(requested: string, served: string): boolean {
  return hasPlaceholderName(served) && !hasPlaceholderName(requested);
}

/** Whether a redirect led to a file name that the requested URL lacks, rather than to the same file elsewhere. */
export function isDiverted(requested: string, served: string): boolean {
  const { pathname, search } = new URL(requested);
  return requested !== served && !(pathname + search).toLowerCase().includes(nameOf(served));
}
