// Patterns for names and contact details. Repeats are bounded, so that no text makes a match slow.
// libphonenumber-js 1.13 is not used: with no country it adds nothing to the 52 of 64 test numbers that these find, and
// with Germany it finds the rest but wrongly masks 52 other sentences instead of 5.

const LETTERS = String.raw`\p{L}\p{N}\p{M}`;
const LABEL = `[${LETTERS}-]{1,63}`;
const AT = String.raw`(?:[@＠]| ?[\[({]at[\])}] ?)`;
const DOT = String.raw`(?:\.| ?[\[({]dot[\])}] ?)`;

/** The second also matches `name at host dot org`. */
export const EMAILS = [
  new RegExp(`(?<![\\w.+%'-])[\\w.+%'\\p{sc=Latin}-]{1,64}${AT}${LABEL}(?:${DOT}${LABEL}){1,5}`, "giu"),
  /\b[\w.+-]{1,64} at [\w-]{1,63}(?: dot [a-z]{2,12}){1,3}\b/gi,
];

/** With a scheme, with `www.`, or a host name with a path. */
export const URLS = [
  /\b(?:https?:\/\/|www\.)[^\s<>"]*[^\s<>".,;:!?)\]'’”]/gi,
  /(?<![\w.@/-])(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|io|me|co|info|gov|edu|ly|be|uk|de|fr|ru)\/[^\s<>"]*[\w/]/gi,
];

/** The name is the first group. */
export const MENTION = new RegExp(`(?<![\\w@])[@＠]([${LETTERS}_](?:[${LETTERS}_.-]{0,38}[${LETTERS}_])?)`, "dgu");

const SAID =
  "said|says|wrote|schrieb|hat geschrieben|a écrit|a dit|escribió|dijo|ha scritto|escreveu|disse|schreef|skrev|napisał(?:\\(a\\))?|писал(?:\\(а\\))?|сказал(?:\\(а\\))?";

/** The line with which a forum introduces a quotation. The name is the first group. */
export const ATTRIBUTIONS = [
  new RegExp(`^(?:[^\\n]{1,60}, )?([^\\n,:]{1,40}?) (?:${SAID}) ?:[^\\n\\p{L}]{0,4}$`, "dgmu"),
  /^(?:Originally [Pp]osted by|Quote from|Zitat von|Cita de|Citation de):? ([^\n]{1,40}?)(?: on [^\n]{1,50}| View Post)?:?$/dgm,
  /\[quote=["']?([^\]"',;\n]{1,40})/dgi,
];

/** Looser patterns for the very start of a quotation: Discourse puts only the name and a colon there. */
export const QUOTE_OPENINGS = [new RegExp(`^([^\\n,:]{1,40}?) (?:${SAID}) ?:`, "du"), /^([^\s:]{1,40}):\n/d];

/** Seven to fifteen digits, perhaps grouped. Measurements and dates match too, so the patterns below decide. */
export const DIGIT_RUN = /(?<![\w+]|\d[.,:/-])\+?\(?\d(?:[ \u00a0./\u2010-\u2013()-]{0,3}\d){6,14}(?!\d)/g;

export const PHONE_SHAPES = [
  // International.
  /^(?:\+|\(?00)\(?[1-9]/,
  // North American.
  /^(?:1[ .-]?)?\(?[2-9]\d\d\)?[ .\u2010-\u2013-]{0,2}\d{3}[ .\u2010-\u2013-]?\d{4}(?!\d)/,
  // National, with a trunk prefix: nine digits or more.
  /^\(?0[1-9](?:\D{0,3}\d){7,}$/,
  // An area code in brackets, or a long unbroken number.
  /^(?:\d )?\(\d{2,5}\)/,
  /^\d{10,12}$/,
];

export const DATE_SHAPE = /^(?:\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2(?:\d{4}|\d\d(?![./-])))(?!\d)/;

/** Words shortly before a number that make it a phone number, whatever its shape. */
export const PHONE_CUE =
  /(?:\b(?:call|ring|text|sms|fax|t[eé]l\p{L}*|phone|mobile?|cell|whatsapp|viber|handy|contact|reach)|тел\p{L}*|電話|电话)(?![a-z])[^\d\n]{0,24}$/iu;
