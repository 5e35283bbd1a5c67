import { getContent } from "../../connectors/blobs/blobs.ts";
import { sha256 } from "../../schemas/ids.ts";
import type { ImageRow } from "../rows/images.ts";
import { asAccepted } from "./image-files.ts";
import type { ImageUse, Selection } from "./selection.ts";
import { ExportStats } from "./selection.ts";
import { openBlurrer } from "./share/blur.ts";

export interface Sample {
  /** Unique within the export, and safe as a file name. */
  key: string;
  extension: string;
  bytes: Buffer;
  /** On one line: the caption, else the alt text, else the page's title. */
  text: string;
  /** `sha256`, `format` and `bytes` are those of the file. */
  row: Record<string, string | number | boolean>;
}

/** Files that are read and converted at once. */
const READ_AHEAD = 8;

/** Each image of a selection once, in one of the `accepted` formats. */
export async function* samples(selection: Selection, accepted: string[]): AsyncGenerator<Sample> {
  const { project, sharing, stats } = selection;
  const blobs = await project.blobs();
  const blurrer = sharing && openBlurrer(project);

  async function sampleOf({ image, post }: ImageUse): Promise<Sample> {
    const stored = await getContent(blobs, image.sha256);
    const file = await (blurrer ? blurrer.blur(stored, image, accepted) : asAccepted(stored, image, accepted));
    const { blobKey: _b, thumbnailKey: _t, ...row } = sharing?.image(image, post) ?? image;
    const title = post ? (sharing?.post(post) ?? post).title : null;
    return {
      key: row.sha256.slice(0, 32),
      extension: file.format === "jpeg" ? "jpg" : file.format,
      bytes: file.bytes,
      text: (row.caption || row.alt || title || "").replace(/\s+/g, " ").trim(),
      row: flat({ ...row, title, sha256: sha256(file.bytes), format: file.format, bytes: file.bytes.length }),
    };
  }

  const pending: Promise<Sample>[] = [];
  try {
    for (const use of distinct(selection)) {
      stats.count(use.image.site, use.post && [use.post]);
      const sample = sampleOf(use);
      // Avoids an unhandled rejection. The error is thrown when the sample is awaited.
      sample.catch(() => {});
      if (pending.push(sample) === READ_AHEAD) yield await (pending.shift() as Promise<Sample>);
    }
    for (const sample of pending) yield await sample;
  } finally {
    await Promise.allSettled(pending);
    await blurrer?.close();
  }
}

/** Hugging Face `datasets` infers types from the first rows, and fails later if those were all null or empty. */
function flat(row: Partial<ImageRow> & { title: string | null }): Sample["row"] {
  const values = Object.entries({ ...row, faces: JSON.stringify(row.faces) });
  return Object.fromEntries(values.map(([name, value]) => [name, value ?? ""]));
}

/** Drops duplicates. A near duplicate is kept only if its original is not in the selection. */
function* distinct(selection: Selection): Generator<ImageUse> {
  const { plan, stats } = selection;
  const originals = new Set<string>();
  for (const { image } of selection.imageUses(new ExportStats())) if (!image.duplicateOf) originals.add(image.sha256);
  const taken = new Set<string>();
  for (const use of selection.imageUses(stats)) {
    const original = plan.keepDuplicates ? null : use.image.duplicateOf;
    const group = original ?? use.image.sha256;
    if (!stats.keeps(taken.has(group) || (original && originals.has(original)) ? "duplicate" : null)) continue;
    taken.add(group);
    yield use;
  }
}
