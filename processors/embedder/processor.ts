import { getContent } from "../../connectors/blobs/blobs.ts";
import { createEncoder, EMBED_IMAGES, EMBED_PASSAGES, passagesOf } from "../../embedding/encoder.ts";
import { obtainImageModel, obtainTextModel, SENTENCE_MODEL } from "../../embedding/models.ts";
import type { Processor } from "../../runtime/processor.ts";
import { NEWEST_RESULTS, withoutSuperseded } from "../../runtime/state/newest.ts";
import { urlId } from "../../schemas/ids.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";
import type { Vectors } from "../../schemas/records/vectors.ts";
import { implement } from "../implement.ts";
import type { Embedding } from "./stored-vectors.ts";
import { EMBEDDED_VIEW, storedVectors } from "./stored-vectors.ts";

// The two stages that embed: one for posts, which reuses the vectors of unchanged texts, and one for images.

function floatsOf(vectors: Float32Array[]): Buffer {
  return Buffer.concat(
    vectors.map(({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength)),
  );
}

export const EMBEDDER = implement({
  views: { newest: NEWEST_RESULTS, embedded: EMBEDDED_VIEW },
  tasks: { embed: EMBED_PASSAGES },
  create({ newest, embedded, embed, recordAt, ...services }): Processor<"posts", "vectors"> {
    const encoder = createEncoder(services, obtainTextModel, embed);
    return {
      concurrency: services.threads,
      batch: { size: 4, waitMs: 50 },
      async process(deliveries, stopping) {
        const pages = [];
        for (const { value: page, replayed } of await withoutSuperseded(newest, deliveries)) {
          // A replay of the embedder itself asks for new vectors.
          const known = replayed ? new Map<string, Embedding>() : await storedVectors(embedded, recordAt, page);
          pages.push({ page, known, posts: page.posts.filter(({ contentHash }) => !known.has(contentHash)) });
        }
        const passages = pages.flatMap(({ page, posts }) => passagesOf({ title: page.title, posts }));
        const vectors = await encoder.encode(passages, stopping);
        for (const { known, posts } of pages) {
          for (const { contentHash } of posts) {
            const chunks = vectors.shift() ?? [];
            known.set(contentHash, { chunks: chunks.length, floats: floatsOf(chunks) });
          }
        }
        return { vectors: pages.map(({ page, known }) => vectorsOf(page, known)) };
      },
    };
  },
});

function vectorsOf({ site, url, posts, fetchedAt, generation }: PagePosts, known: Map<string, Embedding>): Vectors {
  const items = posts.map(({ id, contentHash: hash, date, keywords }) => {
    return { postId: id, hash, date, keywords, faces: null, chunks: known.get(hash)?.chunks ?? 0 };
  });
  const floats = Buffer.concat(items.flatMap(({ hash }) => known.get(hash)?.floats ?? []));
  const space = { collection: "posts", model: SENTENCE_MODEL } as const;
  return { ...space, subject: urlId(url), site, url, items, floats, fetchedAt, generation };
}

const ONE_IMAGE = { postId: null, date: null, keywords: [], chunks: 1 };

/** A stage of its own, so that posts are embedded even while the image model cannot be had. */
export const IMAGE_EMBEDDER = implement({
  views: { newest: NEWEST_RESULTS },
  tasks: { embed: EMBED_IMAGES },
  create({ newest, embed, ...services }): Processor<"detections", "vectors"> {
    const { settings, blobs, threads } = services;
    const encoder = createEncoder(services, (...how) => obtainImageModel(settings().imageModel, ...how), embed);
    return {
      concurrency: threads + 1,
      batch: { size: 8, waitMs: 50 },
      async process(deliveries, stopping) {
        const space = { collection: "images", model: (await encoder.model(stopping)).name } as const;
        const images = (await withoutSuperseded(newest, deliveries)).map(({ value }) => value);
        const files = await Promise.all(images.map(({ sha256 }) => getContent(blobs, sha256)));
        const embedded = await encoder.encode(files, stopping);
        const vectors = images.map(({ site, url, sha256, faces, generation }, at): Vectors => {
          const item = { ...ONE_IMAGE, hash: sha256, faces: faces?.length ?? null };
          const floats = floatsOf(embedded.slice(at, at + 1));
          // The same bytes give the same vector whenever they were fetched, so only the generation ranks these.
          return { ...space, subject: sha256, site, url, items: [item], floats, fetchedAt: 0, generation };
        });
        return { vectors };
      },
    };
  },
});
