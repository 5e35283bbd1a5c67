import { putContent } from "../../connectors/blobs/blobs.ts";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { IN_MEMORY, openDatabase } from "../../connectors/sqlite.ts";
import { HASH_INDEX } from "../../processors/dedup/hash-index.ts";
import { DEDUP } from "../../processors/dedup/processor.ts";
import { compare } from "../../processors/dedup/task.ts";
import { inspect } from "../../processors/downloader/task.ts";
import { scratch } from "../support/scratch.ts";
import { ANY_SIZE } from "./photos.ts";

/** Dedup over a log of verdicts in memory. `judge` takes files as one batch, each at a URL of its own unless given. */
export function testDedup() {
  const blobs = folderBlobs(scratch());
  const state = HASH_INDEX.open(openDatabase(IN_MEMORY).exec(HASH_INDEX.tables));
  const log = [];
  const catchUp = async () => {
    for (const value of log.splice(0)) state.fold({ value });
  };
  const dedup = DEDUP.create({ index: { state, catchUp }, blobs, compare });
  let urls = 0;

  async function judge(files, { generation = 0, url } = {}) {
    const deliveries = [];
    for (const bytes of files) {
      const { sketch, pixels: _, ...facts } = await inspect({ bytes, ...ANY_SIZE });
      const sha256 = await putContent(blobs, bytes);
      const source = { site: "a.test", url: url ?? `http://a.test/${urls++}`, fetchedAt: 1 };
      deliveries.push({ generation, value: { ...source, ...facts, sha256, sketch: sketch && Buffer.from(sketch) } });
    }
    const { verdicts, "unique-images": unique } = await dedup.process(deliveries, new AbortController().signal);
    log.push(...verdicts);
    return { verdicts, unique, originals: verdicts.map(({ duplicateOf }) => duplicateOf) };
  }
  return { judge };
}
