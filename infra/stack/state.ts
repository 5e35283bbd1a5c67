import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../../connectors/files.ts";
import { codeOf, messageOf, UserError } from "../../schemas/errors.ts";
import { freePorts, LOOPBACK } from "./ports.ts";

const FORMAT = 1;
const BUCKET = "gleaner";

const port = z.int().min(1).max(65_535);
const State = z.object({
  format: z.literal(FORMAT),
  ports: z.object({ kafka: port, controller: port, s3: port }),
  s3Credentials: z.object({ accessKeyId: z.string(), secretAccessKey: z.string() }),
});

/** What is chosen on the first start and kept for as long as the data. */
export type State = z.infer<typeof State>;

export interface Stack {
  kafka: string;
  s3: string;
  s3Credentials: State["s3Credentials"];
}

const fileIn = (folder: string): string => join(folder, "stack.json");

export function stackOf({ ports, s3Credentials }: State): Stack {
  return { kafka: `${LOOPBACK}:${ports.kafka}`, s3: `http://${LOOPBACK}:${ports.s3}/${BUCKET}`, s3Credentials };
}

/** Null if no stack was ever started in the folder. It does not tell whether the servers are running now. */
export function readStack(folder: string): Stack | null {
  const state = readState(folder);
  return state && stackOf(state);
}

export function readState(folder: string): State | null {
  const file = fileIn(folder);
  try {
    const stored = JSON.parse(readFileSync(file, "utf8"));
    if (stored?.format > FORMAT) throw new Error("a newer gleaner wrote it");
    return State.parse(stored);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    // A parser's message quotes the file, which holds a secret.
    const cause = error instanceof z.ZodError || error instanceof SyntaxError ? "it is damaged" : messageOf(error);
    throw new UserError(`Cannot read ${file}, which describes the local servers: ${cause}`);
  }
}

export async function createState(folder: string): Promise<State> {
  const [kafka, controller, s3] = await freePorts(3);
  const state = State.parse({
    format: FORMAT,
    ports: { kafka, controller, s3 },
    s3Credentials: { accessKeyId: randomBytes(10).toString("hex"), secretAccessKey: randomBytes(20).toString("hex") },
  });
  await writeAtomically(fileIn(folder), `${JSON.stringify(state, null, 2)}\n`, { mode: 0o600 });
  return state;
}

export async function forgetState(folder: string): Promise<void> {
  await rm(fileIn(folder), { force: true });
}
