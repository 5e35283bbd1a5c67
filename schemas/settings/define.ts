// Each setting is defined once. Its flag, `GLEANER_*` variable, config file key, help and reference entry all derive
// from that definition.
import { z } from "zod";

export interface Setting<T> {
  /** Reads text from a flag or a variable, a value from the config file, and its own output once stored as JSON. */
  parser: z.ZodType<T>;
  default: T;
  /** Names the value in `--help`. A switch has none. */
  placeholder?: string;
  help: string;
  /** Where a value that the user set is stored: on the settings topic, in the data folder, or nowhere. */
  kept: "project" | "folder" | "never";
  /** The processor whose replay applies a change to what is already stored. */
  replay?: string;
  /** A list that can also be read from a file, an item a line, with `--<name>-file`. */
  fromFile?: true;
  /** A path, made absolute before it is kept. */
  path?: true;
  /** Its value is never shown, not even when it is refused. */
  secret?: true;
}

export function setting<T>(definition: Omit<Setting<T>, "default"> & { default: NoInfer<T> }): Setting<T> {
  return definition;
}

/** The default as the help and the docs give it. Empty where it is nothing, off or a table. */
export function shownDefault(setting: Setting<unknown>): string {
  return [setting.default]
    .flat()
    .filter((value) => typeof value !== "object" && value !== false)
    .join(",");
}

const asNumber = (value: unknown): unknown => (typeof value === "string" && value.trim() ? Number(value) : value);

export function wholeNumber(min: number, max = 2 ** 31 - 1): z.ZodType<number> {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.preprocess(asNumber, z.int({ error }).min(min, { error }).max(max, { error }));
}

export function decimal(min: number, max: number): z.ZodType<number> {
  const error = `expected a number from ${min} to ${max}`;
  return z.preprocess(asNumber, z.number({ error }).min(min, { error }).max(max, { error }));
}

/** Also takes `none`, which is how a stored value is cleared. */
export function orNone<T>(parser: z.ZodType<T>): z.ZodType<T | null> {
  return z.preprocess((value) => (value === "none" ? null : value), parser.nullable());
}

export function choice<const T extends string>(words: readonly [T, ...T[]]): z.ZodType<T> {
  return z.enum(words, { error: `expected one of ${words.join(", ")}` });
}

export const text: z.ZodType<string> = z.string({ error: "expected text" }).trim().min(1, { error: "expected text" });

export const toggle: z.ZodType<boolean> = z.union([z.boolean(), z.stringbool()], { error: "expected true or false" });

/** A list, or text with commas between the items. Empty text is the empty list. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const split = (value: unknown): unknown => {
    const items = typeof value === "string" ? value.split(",") : typeof value === "number" ? [value] : value;
    return Array.isArray(items) ? items.map((each) => String(each ?? "").trim()).filter(Boolean) : items;
  };
  return z.preprocess(split, z.array(item, { error: "expected a list" }));
}

/** A flag or a variable gives a mapping as JSON. */
export function fromJson(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return value === "none" ? {} : JSON.parse(value);
  } catch {
    return value;
  }
}
