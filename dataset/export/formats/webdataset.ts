import { type Pack, pack } from "tar-stream";
import { samples } from "../samples.ts";
import type { Selection } from "../selection.ts";
import { drained, type FileChunk } from "./output.ts";

/** Tar files in which each sample is a `.jpg`, a `.txt` and a `.json`. Loaders need the same extensions throughout. */
export async function* shards(selection: Selection): AsyncGenerator<FileChunk> {
  const limit = selection.plan.shardMegabytes * 1e6;
  let shard: { tar: Pack; path: string; size: number } | null = null;
  let count = 0;
  for await (const { key, bytes, text, row } of samples(selection, ["jpeg"])) {
    if (shard && shard.size + bytes.length > limit) {
      yield* finish(shard);
      shard = null;
    }
    shard ??= { tar: pack(), path: `shard-${String(count++).padStart(6, "0")}.tar`, size: 0 };
    const files = { jpg: bytes, txt: Buffer.from(text), json: Buffer.from(JSON.stringify(row)) };
    for (const [extension, file] of Object.entries(files)) {
      shard.tar.entry({ name: `${key}.${extension}`, mtime: new Date(0) }, file);
      shard.size += file.length;
    }
    const ready = [];
    for await (const chunk of drained(shard.tar)) ready.push(chunk);
    yield { path: shard.path, bytes: Buffer.concat(ready) };
  }
  if (shard) yield* finish(shard);
}

async function* finish({ tar, path }: { tar: Pack; path: string }): AsyncGenerator<FileChunk> {
  tar.finalize();
  for await (const bytes of tar) yield { path, bytes: bytes as Buffer };
}
