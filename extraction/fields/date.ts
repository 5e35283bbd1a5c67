// Finds each post's date. Dates near the body are scored by markup and label ("posted", "joined", "edited"), then
// compared across posts by `chooseInColumns`.
import type { Draft, Region } from "../draft.ts";
import { Hint } from "../html/hints.ts";
import { lineOf, oneLine } from "../html/text.ts";
import type { Node } from "../html/tree.ts";
import type { ParsedPage } from "../page.ts";
import { EDITED_LABEL, JOINED_LABEL, POSTED_LABEL } from "../tables/date-words.ts";
import { type DateContext, findDate, inferDayFirst, machineDate } from "../text/dates.ts";
import { type Candidate, chooseInColumns, textBefore } from "./columns.ts";

export const LONGEST_DATE_LINE = 100;
const DATE_ATTRIBUTES = ["datetime", "data-time", "data-timestamp", "data-datetime", "data-date", "content", "title"];

export type Dated = Pick<Draft, "date" | "dateText" | "dateIsRelative">;
export const UNDATED: Dated = { date: null, dateText: null, dateIsRelative: false };

const isDateElement = (node: Node): boolean =>
  node.tag === "time" || node.tag === "relative-time" || (node.hints & Hint.date) !== 0;

function attributeDate(node: Node, context: DateContext): string | null {
  if (node.firstSpan === node.endSpan) return null;
  for (const name of DATE_ATTRIBUTES) {
    const value = node.attr(name);
    const date = value && machineDate(value, context);
    if (date) return date;
  }
  return null;
}

/** A run with the short ones after it, since the day and the time often have an element each. */
function lineFrom(run: Node): string {
  let line = run.text;
  for (let at = run.index + 1; at < run.index + 7 && line.length < run.text.length + 24; at++) {
    const next = run.tree.nodes[at];
    if (!next || next.depth < run.depth - 2) break;
    if (!next.tag) line += ` ${next.text.slice(0, 24)}`;
  }
  return oneLine(line);
}

interface DateMatch {
  dated: Dated;
  /** The words just before the date. */
  label: string;
  /** Characters of the run that are not part of the date. */
  rest: number;
}

function readElement(node: Node, context: DateContext): DateMatch | null {
  const date = node.chars <= LONGEST_DATE_LINE && attributeDate(node, context);
  if (!date) return null;
  const shown = lineOf(node);
  const label = `${textBefore(node)} ${shown.replace(/\d.*/, "")}`;
  return { dated: { date, dateText: shown || null, dateIsRelative: false }, label, rest: 0 };
}

function readRun(run: Node, context: DateContext): DateMatch | null {
  if (run.chars > LONGEST_DATE_LINE || run.chars < 3) return null;
  const own = oneLine(run.text);
  const alone = findDate(own, context);
  if (!alone && (run.chars > 12 || !/^(\D+,|today|yesterday|heute|gestern|hier|hoy|ayer)/i.test(own))) return null;
  const line = lineFrom(run);
  const longer = alone?.iso.includes("T") ? null : findDate(line, context);
  const found = longer && longer.start < own.length && (!alone || longer.start <= alone.start) ? longer : alone;
  if (!found) return null;
  // A tooltip usually spells out what the text abbreviates.
  const parent = run.parent as Node;
  const exact = parent.chars <= run.chars + 12 ? attributeDate(parent, context) : null;
  const isFuller = exact !== null && (found.relative || exact.length >= found.iso.length);
  const lead = own.slice(0, found.start);
  return {
    dated: {
      date: isFuller ? exact : found.iso,
      dateText: line.slice(found.start, found.end),
      dateIsRelative: found.relative && !isFuller,
    },
    label: /\p{L}{4}/u.test(lead) ? lead : `${textBefore(run)} ${lead}`,
    rest: Math.max(0, own.length - (found.end - found.start)),
  };
}

/** The dates in a range of nodes, each scored by how much it looks like the time of writing. */
export function dateCandidates(page: ParsedPage, start: number, end: number, context: DateContext): Candidate<Dated>[] {
  const found: Candidate<Dated>[] = [];
  for (let at = start; at < end; at++) {
    const node = page.tree.at(at);
    const match = node.tag ? isDateElement(node) && readElement(node, context) : readRun(node, context);
    if (!match) continue;
    const { dated, label, rest } = match;
    let hints = 0;
    node.closest((around) => {
      if (around.chars <= 2 * LONGEST_DATE_LINE) hints |= around.hints;
      return false;
    }, 3);
    let score = (node.tag ? 1 : 0) + (hints & Hint.date ? 1 : 0) + (dated.date?.includes("T") ? 1.5 : 0) - rest / 40;
    if (/published|created/i.test(node.itemprop)) score += 2;
    else if (JOINED_LABEL.test(label) || hints & Hint.joined) score -= 6;
    else if (EDITED_LABEL.test(label) || (hints & Hint.edited && !/publish/i.test(node.classes.source))) score -= 3;
    else if (POSTED_LABEL.test(label)) score += 0.5;
    if (/#\D*\d/.test(node.closest(({ tag }) => tag === "a", 2)?.attr("href") ?? "")) score += 1;
    if (hints & (Hint.signature | Hint.quote)) score -= 3;
    found.push({ node, value: dated, score });
    at = node.end - 1;
  }
  return found;
}

/** Post dates are sorted, ascending or descending. Members' join dates are not. */
function orderBonus(column: Candidate<Dated>[]): number {
  if (column.length < 3) return 0;
  const steps = column.slice(1).map(({ value }, at) => (value.date ?? "") >= (column[at]?.value.date ?? ""));
  return 3 * Math.abs(steps.filter(Boolean).length / steps.length - 0.5);
}

function candidatesOf(page: ParsedPage, { body, start, end, date }: Region, context: DateContext): Candidate<Dated>[] {
  const named = date ? dateCandidates(page, date.index, date.end, context) : [];
  if (named.length > 0) return named.slice(0, 1).map((candidate) => ({ ...candidate, score: 10 }));
  const shifted = (from: number, to: number, by: number): Candidate<Dated>[] =>
    dateCandidates(page, from, to, context).map((candidate) => ({ ...candidate, score: candidate.score + by }));
  const around = [...shifted(start, body.index, 0), ...shifted(body.end, end, -0.5)];
  return around.some(({ score }) => score > -1) ? around : [...around, ...shifted(body.index, body.end, -2)];
}

export function datesOf(page: ParsedPage, regions: Region[]): (Candidate<Dated> | undefined)[] {
  const read = (context: DateContext): Candidate<Dated>[][] =>
    regions.map((region) => candidatesOf(page, region, context));
  let all = read(page.dates);
  const dayFirst = inferDayFirst(all.flat().map(({ value }) => value.dateText ?? ""));
  if (dayFirst !== undefined && dayFirst !== page.dates.dayFirst) all = read({ ...page.dates, dayFirst });
  return chooseInColumns(all, orderBonus, -0.5);
}
