import { appendFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";

export type Bytes = string | Buffer;
export type Rows<Row = object> = Iterable<Row> | AsyncIterable<Row>;

/** Bytes to add at the end of one file of a folder. */
export interface FileChunk {
  path: string;
  bytes: Bytes;
}

/** Returns the paths of the files, in order of creation. */
export async function writeFiles(folder: string, pieces: AsyncIterable<FileChunk>): Promise<Set<string>> {
  const [paths, made] = [new Set<string>(), new Set<string>()];
  for await (const { path, bytes } of pieces) {
    if (!made.has(dirname(path))) await mkdir(join(folder, dirname(path)), { recursive: true });
    made.add(dirname(path));
    paths.add(path);
    await appendFile(join(folder, path), bytes);
  }
  return paths;
}

const BATCH_ROWS = 100;

/** Batches rows, since an `await` costs more than making one. Asynchronous rows are large, and are not batched. */
export async function* inBatches<Row>(rows: Rows<Row>): AsyncGenerator<Row[]> {
  if (Symbol.asyncIterator in rows) {
    for await (const row of rows) yield [row];
    return;
  }
  const batch: Row[] = [];
  for (const row of rows) if (batch.push(row) === BATCH_ROWS) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}

export async function* inChunks<Row>(rows: Rows<Row>, textOf: (row: Row) => string): AsyncGenerator<string> {
  for await (const batch of inBatches(rows)) yield batch.map(textOf).join("");
}

/** Yields what an archive stream has buffered. Draining it between entries gives back-pressure. */
export async function* drained(stream: { read(): unknown }): AsyncGenerator<Buffer> {
  for (;;) {
    await new Promise(setImmediate);
    const chunk = stream.read() as Buffer | null;
    if (!chunk) return;
    yield chunk;
  }
}
