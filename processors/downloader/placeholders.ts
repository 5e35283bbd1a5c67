/** File names of the pictures that hosts send in place of a missing one. */
const STAND_IN =
  /^(un-?available|not-?(available|found)|removed|deleted|missing|placeholder|no-?(image|photo|pic|picture)|(no-?)?hot-?link(ing)?|404)$/;

/** Words that such a name may have besides. Any other, as in `cast-removed.jpg`, marks somebody's own picture. */
const FILLER = /^(image|img|photo|picture|file|default|error|is|was|en|[a-z]|small|medium|large|\d+x\d+)$/;

function isStandIn(url: string): boolean {
  const name = new URL(url).pathname.toLowerCase().replace(/^.*\/|\.\w+$/g, "");
  const words = name.split(/[^a-z0-9]+/);
  while (FILLER.test(words[0] ?? "")) words.shift();
  while (!STAND_IN.test(words.join("-")) && FILLER.test(words.at(-1) ?? "")) words.pop();
  return STAND_IN.test(words.join("-"));
}

/** Whether a request for `asked` was redirected to a stand-in. A picture that was asked for by such a name is real. */
export function isPlaceholder(asked: string, served: string): boolean {
  return isStandIn(served) && !isStandIn(asked);
}
