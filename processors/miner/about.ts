import { LRUCache } from "lru-cache";
import { createEncoder, type EncoderDependencies, passagesOf } from "../../embedding/encoder.ts";
import { obtainTextModel } from "../../embedding/models.ts";
import type { embedPassages } from "../../embedding/task.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Refusal } from "../../schemas/reasons.ts";
import type { ImageLink } from "../../schemas/records/links.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";

type Mined = Pick<PagePosts, "title" | "posts"> & { images: ImageLink[]; refusal: Refusal | null };

/** The cosine of two unit vectors. */
export function similarity(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] as number), 0);
}

/** Wraps the miner's task, so that under `--about` it keeps the posts close in meaning and those that keywords keep. */
export function keepingByMeaning<Task extends { settings: { keywords: string[] } }, Result extends Mined>(
  mine: (task: Task) => Promise<Result>,
  dependencies: EncoderDependencies,
  embed: typeof embedPassages,
): (task: Task) => Promise<Result> {
  const encoder = createEncoder(dependencies, obtainTextModel, embed);
  const topics = new LRUCache<string, Float32Array[]>({
    max: 4,
    fetchMethod: async (text) => (await encoder.encode([{ text, context: null }])).flat(),
  });

  return async (task) => {
    const { about, aboutSimilarity } = dependencies.settings();
    const mined = await mine(task);
    if (about === null) return mined;
    const hasKeywords = task.settings.keywords.length > 0;
    const all = hasKeywords ? await mine({ ...task, settings: { ...task.settings, keywords: [] } }) : mined;
    if (all.posts.length === 0) return mined;

    const byKeyword = new Map(hasKeywords ? mined.posts.map((post) => [post.id, post]) : []);
    const others = all.posts.filter(({ id }) => !byKeyword.has(id));
    const topic = await topics.forceFetch(about);
    const scores = (await encoder.encode(passagesOf({ title: all.title, posts: others }))).map((chunks) =>
      Math.max(...chunks.flatMap((chunk) => topic.map((part) => similarity(chunk, part)))),
    );
    const close = new Set(others.filter((_, at) => (scores[at] as number) >= aboutSimilarity));
    const posts = all.posts.flatMap((post) => byKeyword.get(post.id) ?? (close.has(post) ? post : []));
    const shown = new Set(posts.flatMap(({ images }) => images.map(({ url }) => urlId(url))));
    const detail = `The closest post scores ${Math.max(...scores).toFixed(2)}, under --about-similarity ${aboutSimilarity}`;
    return {
      ...mined,
      posts,
      images: all.images.filter(({ url }) => shown.has(urlId(url))),
      refusal: posts.length > 0 ? null : { reason: "off-topic", detail },
    };
  };
}
