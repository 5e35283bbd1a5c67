// A streaming WARC reader. Not built on warcio 2.4, which returns a truncated record as if whole, reports no error for
// a damaged or non-WARC file, misreads LF-only headers, and takes three times as long on gzip.
import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, messageOf, UserError } from "../../schemas/errors.ts";

export interface WarcRecord {
  /** By lower-case name. */
  fields: Record<string, string>;
  /** Null when it is over the limit. */
  block: Buffer | null;
}

const HEAD_BYTES = 64 * 1024;
const CHUNK_BYTES = 256 * 1024;

/** Formats often mistaken for WARC, by their first bytes. */
const OTHER_FILES: [RegExp, string][] = [
  [/^PK/, "a ZIP or WACZ file. Unzip it, and import the files in its archive folder"],
  [/^(\(\xb5\/\xfd|\]\*M)/, "compressed with Zstandard. Decompress it first"],
  [/^filedesc:/, "an ARC file. Convert it with: warcio recompress"],
];

/** The records of a WARC file, plain or gzipped. `-` is standard input. Memory is bounded by `maxBytes`. */
export async function* readWarc(file: string, maxBytes: number): AsyncGenerator<WarcRecord> {
  const source = file === "-" ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  let count = 0;
  const damaged = (cause: string): UserError => new UserError(`${file} ${cause}, after ${count} whole records.`);
  try {
    const input = await uncompressed(new Input(source));
    for (let head = await input.head(); head !== null; head = await input.head()) {
      if (!head.startsWith("WARC/"))
        throw count === 0 ? notWarc(file, head) : damaged("has something that is no record");
      const fields = headersOf(Buffer.from(head, "latin1").toString());
      const length = /^\d+$/.test(fields["content-length"] ?? "") ? Number(fields["content-length"]) : Number.NaN;
      if (Number.isNaN(length)) throw damaged("has a record with no Content-Length, or is cut short");
      const chunks = await input.take(length, length <= maxBytes);
      if (!chunks) throw damaged("is cut short");
      yield { fields, block: length <= maxBytes ? Buffer.concat(chunks) : null };
      count++;
    }
    if (count === 0) throw new UserError(`${file} is empty.`);
  } catch (error) {
    if (codeOf(error) === "Z_BUF_ERROR") throw damaged("is cut short");
    if (codeOf(error)?.startsWith("Z_")) throw damaged(`is damaged (${messageOf(error)})`);
    if (codeOf(error) === "ENOENT") throw new UserError(`${file} does not exist.`);
    if (codeOf(error) === "EISDIR") throw new UserError(`${file} is a folder. Give the WARC files in it.`);
    throw error;
  } finally {
    source.destroy();
  }
}

function notWarc(file: string, start: string): UserError {
  return new UserError(`${file} is ${OTHER_FILES.find(([magic]) => magic.test(start))?.[1] ?? "not a WARC file"}.`);
}

/** Parses the header lines after the first line. The values of a repeated name are joined, as in HTTP. */
export function headersOf(head: string): Record<string, string> {
  const headers = new Map<string, string>();
  for (const line of head
    .replace(/\r?\n[ \t]+/g, " ")
    .split(/\r?\n/)
    .slice(1)) {
    const colon = line.indexOf(":");
    if (colon < 1) continue;
    const [name, value] = [line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim()];
    headers.set(
      name,
      headers.has(name) ? `${headers.get(name)}${name === "x-robots-tag" ? "\n" : ", "}${value}` : value,
    );
  }
  return Object.fromEntries(headers);
}

/** The offset just after the empty line that ends the headers, or -1. */
export function endOfHead(bytes: Buffer): number {
  const window = bytes.subarray(0, HEAD_BYTES);
  const strict = window.indexOf("\n\r\n");
  const lax = window.subarray(0, strict < 0 ? undefined : strict + 1).indexOf("\n\n");
  return lax >= 0 ? lax + 2 : strict < 0 ? -1 : strict + 3;
}

async function uncompressed(input: Input): Promise<Input> {
  while (input.buffered.length < 2 && (await input.fill()));
  if (input.buffered[0] !== 0x1f || input.buffered[1] !== 0x8b) return input;
  return new Input(pipeline(Readable.from(input.rest()), createGunzip({ chunkSize: CHUNK_BYTES }), () => {}));
}

/** A buffered stream, read one header section or a number of bytes at a time. */
class Input {
  buffered: Buffer = Buffer.alloc(0);
  readonly #chunks: AsyncIterator<Buffer>;

  constructor(stream: AsyncIterable<Buffer>) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  async fill(): Promise<boolean> {
    const { done, value } = await this.#chunks.next();
    if (!done) this.buffered = this.buffered.length > 0 ? Buffer.concat([this.buffered, value]) : value;
    return !done;
  }

  /** The next head, after any empty lines, as Latin-1. Null at the end. */
  async head(): Promise<string | null> {
    for (;;) {
      const start = this.buffered.findIndex((byte) => byte !== 10 && byte !== 13);
      this.buffered = this.buffered.subarray(start < 0 ? this.buffered.length : start);
      const end = endOfHead(this.buffered);
      if (end < 0 && this.buffered.length < HEAD_BYTES && (await this.fill())) continue;
      // If the headers never end, their start is enough for the error message.
      const head = this.buffered.toString("latin1", 0, end < 0 ? 16 : end);
      this.buffered = this.buffered.subarray(head.length);
      return head || null;
    }
  }

  /** Null if the stream ends first. */
  async take(length: number, keep: boolean): Promise<Buffer[] | null> {
    const chunks = [];
    for (let left = length; left > 0; ) {
      if (this.buffered.length === 0 && !(await this.fill())) return null;
      const chunk = this.buffered.subarray(0, left);
      this.buffered = this.buffered.subarray(chunk.length);
      left -= chunk.length;
      if (keep) chunks.push(chunk);
    }
    return chunks;
  }

  async *rest(): AsyncGenerator<Buffer> {
    do {
      const chunk = this.buffered;
      this.buffered = Buffer.alloc(0);
      yield chunk;
    } while (await this.fill());
  }
}
