// Parses dates as pages show them, in several languages: numeric, with month names, or relative ("2 days ago").
// `FORMATS` are tried in order and the first that gives a valid date wins. A time of day next to it is then added.
import * as words from "../tables/date-words.ts";

export interface DateContext {
  /** When the page was fetched. Relative dates count back from it. */
  now: number;
  /** How to read 03/04/2020. */
  dayFirst: boolean;
}

export interface FoundDate {
  /** As precise as the text is, and with a zone only where the text gives one. */
  iso: string;
  /** Where the date and its time lie in the text. */
  start: number;
  end: number;
  /** It depends on the time of the fetch. */
  relative: boolean;
}

const DAY = 86_400_000;
const UNIT_MS = {
  second: 1000,
  minute: 60_000,
  hour: 3_600_000,
  day: DAY,
  week: 7 * DAY,
  month: 30.44 * DAY,
  year: 365.25 * DAY,
};
/** How many characters of an ISO timestamp are meaningful for "3 units ago". */
const UNIT_DIGITS = { second: 16, minute: 16, hour: 16, day: 10, week: 10, month: 7, year: 4 };
type Unit = keyof typeof UNIT_MS;

const indexed = (lists: string[]): Map<string, number> =>
  new Map(lists.flatMap((list, index) => list.split(" ").map((word) => [word, index])));
const MONTH = indexed(words.MONTHS);
const WEEKDAY = indexed(words.WEEKDAYS);
const NAMED_DAY = indexed(words.NAMED_DAYS);
const UNIT = indexed(Object.values(words.UNITS));
const UNIT_NAMES = Object.keys(words.UNITS) as Unit[];

const LETTER = "[a-zà-žа-я]";
const oneOf = (known: Map<string, number>): string =>
  `(?<!${LETTER})(${[...known.keys()].sort((a, b) => b.length - a.length).join("|")})(?!${LETTER})`;
const MONTH_NAME = `${oneOf(MONTH)}\\.?`;
const STEMS = [...new Set([...MONTH.keys()].map((name) => name.slice(0, 3)))].join("|");
const DAY_NUMBER = String.raw`(\d\d?)(?:st|nd|rd|th|er|º)?`;
const YEAR = String.raw`((?:19|20)\d\d|['’]\d\d|(?<=-)\d\d)(?![\d:])`;
const AMOUNT = `(?:(?:${words.ROUGHLY}) ?)?(?<![\\d.,]|${LETTER})(\\d{1,3}|(?:${words.ONE}) ) ?${oneOf(UNIT)}\\.?`;
const LESSER_AMOUNT = `,? \\d+ ${oneOf(UNIT)}`;
const CLOCK = /(?<![\d:+-])([01]?\d|2[0-3])(?:[:h]([0-5]\d)(?::([0-5]\d))?(?: ?([ap])\.?m\b)?| ?([ap])m\b)/;
const ALL_NUMBERS = /(?<![\d.])(\d\d?)([./-]) ?(\d\d?)\2 ?((?:19|20)\d\d|\d\d)(?!\d|\.\d)/;

type Parsed = { iso: string | null; relative?: true; timed?: true };
type Format = [pattern: RegExp, read: (parts: string[], context: DateContext) => Parsed];

const FORMATS: Format[] = [
  [
    /(?<!\d)((?:19|20)\d\d) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)/,
    ([, year, month, day]) => ({ iso: isoDay(Number(year), Number(month), Number(day)) }),
  ],
  [
    ALL_NUMBERS,
    ([, first, mark, second, year = ""], { dayFirst, now }) => {
      const [a, b] = [Number(first), Number(second)];
      const isVersion = mark === "." && year.length === 2 && `${first}${second}`.length < 4;
      const orders = [isoDay(fullYear(year, now), a, b), isoDay(fullYear(year, now), b, a)];
      if (dayFirst || mark === ".") orders.reverse();
      const past = orders.find((iso) => iso && Date.parse(iso) <= now + DAY);
      return { iso: isVersion ? null : (past ?? orders.find(Boolean) ?? null) };
    },
  ],
  [
    new RegExp(`(?<![\\d:#])${DAY_NUMBER}\\.?[ /-]?(?:de |of )?${MONTH_NAME},?[ /-]?(?:del? )?${YEAR}`),
    ([, day, month, year], { now }) => namedMonth(year, month, day, now),
  ],
  [
    new RegExp(`${MONTH_NAME}[ -]?${DAY_NUMBER}(?![\\d:])(?: ?[,.-]? ?${YEAR})?`),
    ([, month, day, year], { now }) => namedMonth(year, month, day, now),
  ],
  [
    new RegExp(`(?<![\\d:#])${DAY_NUMBER}\\.? ?(?:de |of )?${MONTH_NAME}(?: (\\d\\d)(?![\\d:h]))?`),
    ([, day, month, year], { now }) => namedMonth(year, month, day, now),
  ],
  [
    new RegExp(`${MONTH_NAME},? (?:de )?${YEAR}`),
    ([, month = "", year = ""], { now }) => ({
      iso: `${fullYear(year, now)}-${two((MONTH.get(month) ?? 0) + 1)}`,
      timed: true,
    }),
  ],
  [new RegExp(`(?:${words.AGO_BEFORE}) ${AMOUNT}`), ago],
  [
    new RegExp(
      `${AMOUNT}(?:(?:${LESSER_AMOUNT})? (?:${words.AGO_AFTER})\\b| (?:${words.AGO_AFTER})$|${LESSER_AMOUNT}$)`,
    ),
    ago,
  ],
  [new RegExp(words.JUST_NOW), (_, context) => ago(["", "0", "minute"], context)],
  [
    // Alone or before a time, because "hier" and "today" are also plain words.
    new RegExp(`^${oneOf(NAMED_DAY)}$|${oneOf(NAMED_DAY)}(?=.{1,8}\\d[:h]\\d\\d)`),
    ([, alone, timed], { now }) => daysBack(NAMED_DAY.get(alone ?? timed ?? "") ?? 0, now),
  ],
  [
    new RegExp(`${oneOf(WEEKDAY)}(?=.{1,8}\\d[:h]\\d\\d)`),
    ([, name = ""], { now }) => daysBack((new Date(now).getUTCDay() - (WEEKDAY.get(name) ?? 0) + 7) % 7 || 7, now),
  ],
];

/** Prefilters: most lines hold no date, and these two tests are much cheaper than `FORMATS`. */
const MAY_BE_DATE = new RegExp(
  `\\d ?[-/.:年년] ?\\d|\\dh\\d|${STEMS}|\\d ?[a-zа-я]\\S* (?:\\d|${words.AGO_AFTER})|(?:${words.AGO_BEFORE}) `,
  "i",
);
const DATE_IN_WORDS = new RegExp(
  `(?:${words.AGO_BEFORE}) |(?:${words.AGO_AFTER})$|^(?:${words.JUST_NOW}|${[...NAMED_DAY.keys()].join("|")})`,
  "i",
);

/** The first date in a short line of text. */
export function findDate(line: string, context: DateContext): FoundDate | null {
  if (!(/\d/.test(line) ? MAY_BE_DATE : DATE_IN_WORDS).test(line)) return null;
  const text = line.toLowerCase();
  for (const [pattern, read] of FORMATS) {
    const match = pattern.exec(text);
    const parsed = match && read(match, context);
    if (!match || !parsed?.iso) continue;
    const start = match.index;
    const found = { iso: parsed.iso, start, end: start + match[0].length, relative: !!parsed.relative };
    return parsed.timed ? found : withClock(found, text);
  }
  return null;
}

function withClock(date: FoundDate, text: string): FoundDate {
  const after = CLOCK.exec(text.slice(date.end, date.end + 22));
  const from = Math.max(0, date.start - 20);
  const clock = after ?? CLOCK.exec(text.slice(from, date.start));
  if (!clock) return date;
  const [whole, hours, minutes = "00", seconds, half = clock[5]] = clock;
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  const iso = `${date.iso}T${two(hour)}:${minutes}${seconds ? `:${seconds}` : ""}`;
  return after
    ? { ...date, iso, end: date.end + clock.index + whole.length }
    : { ...date, iso, start: from + clock.index };
}

/** Parses an attribute or metadata value: ISO 8601, Unix time, or else any format of `findDate`. */
export function machineDate(value: string, context: DateContext): string | null {
  const text = value.trim().slice(0, 80);
  if (/^(\d{9,10}|\d{12,13})$/.test(text)) {
    return `${new Date(Number(text) * (text.length > 10 ? 1 : 1000)).toISOString().slice(0, 19)}Z`;
  }
  const parts =
    /^((?:19|20)\d\d)-(\d\d)-(\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)(?:\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)?/.exec(
      text,
    );
  if (!parts) return findDate(text, context)?.iso ?? null;
  const day = isoDay(Number(parts[1]), Number(parts[2]), Number(parts[3]));
  const zone = (parts[5] ?? "").replace("UTC", "Z").replace(/(\d\d)(\d\d)/, "$1:$2");
  return day && `${day}T${parts[4]}${zone}`;
}

/** Whether the dates in these texts put the day first. Undefined when none of them settles it. */
export function inferDayFirst(texts: string[]): boolean | undefined {
  for (const text of texts) {
    const [, first, , second] = ALL_NUMBERS.exec(text) ?? [];
    if (Number(first) > 12 !== Number(second) > 12) return Number(first) > 12;
  }
  return undefined;
}

function ago([, amount, word = ""]: string[], { now }: DateContext): Parsed {
  const unit = UNIT_NAMES[UNIT.get(word) ?? 0] as Unit;
  const count = Number.isNaN(Number(amount)) ? 1 : Number(amount);
  const iso = new Date(now - count * UNIT_MS[unit]).toISOString().slice(0, UNIT_DIGITS[unit]);
  return { iso: iso.includes("T") ? `${iso}Z` : iso, relative: true, timed: true };
}

function daysBack(days: number, now: number): Parsed {
  return { iso: new Date(now - days * DAY).toISOString().slice(0, 10), relative: true };
}

/** Without a year, it is the latest such day up to the fetch. A day's grace allows for the site's time zone. */
function namedMonth(year: string | undefined, name: string | undefined, day: string | undefined, now: number): Parsed {
  const month = (MONTH.get(name ?? "") ?? 0) + 1;
  if (year) return { iso: isoDay(fullYear(year, now), month, Number(day)) };
  const latest = new Date(now + DAY).getUTCFullYear();
  const isAhead = Date.UTC(latest, month - 1, Number(day)) > now + DAY;
  return { iso: isoDay(latest - Number(isAhead), month, Number(day)), relative: true };
}

function fullYear(text: string, now: number): number {
  const year = Number(text.replace(/\D/, ""));
  if (year >= 100) return year;
  return year + (2000 + year > new Date(now + DAY).getUTCFullYear() ? 1900 : 2000);
}

function isoDay(year: number, month: number, day: number): string | null {
  const isReal = month >= 1 && month <= 12 && new Date(Date.UTC(year, month - 1, day)).getUTCDate() === day;
  return isReal ? `${year}-${two(month)}-${two(day)}` : null;
}

const two = (number: number): string => String(number).padStart(2, "0");
