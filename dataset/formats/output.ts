export type Bytes = string | Buffer;
export type Rows<Row = object> = Iterable<Row> | AsyncIterable<Row>;

/** Bytes to add at the end of one file of a folder. */
export interface Piece {
  path: string;
  bytes: Bytes;
}

const CHUNK_CHARACTERS = 64 * 1024;

/** The text of each row, in chunks, since a write for each row would cost more than making it. */
export async function* inChunks<Row>(rows: Rows<Row>, textOf: (row: Row) => string): AsyncGenerator<string> {
  let chunk = "";
  for await (const row of rows) {
    chunk += textOf(row);
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk) yield chunk;
}

/** What an archive's stream has ready, so that no more is added to it than its reader has taken. */
export async function* drained(stream: { read(): unknown }): AsyncGenerator<Buffer> {
  for (;;) {
    await new Promise(setImmediate);
    const chunk = stream.read() as Buffer | null;
    if (!chunk) return;
    yield chunk;
  }
}
