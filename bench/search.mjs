// Times `gleaner index` and `gleaner search` on generated posts of 50 words, each word one token of the sentence model.
// Usage: node bench/search.mjs [POSTS...]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createLogger } from "../dist/connectors/logger.js";
import { obtainTextModel } from "../dist/embedding/models.js";
import { withProject } from "../dist/project/open.js";
import { modelSource } from "../dist/project/vector-index.js";
import { idOf, sha256, urlId } from "../dist/schemas/ids.js";
import { random } from "./dashboard-data.mjs";
import { GLEANER, inScratch, machine, measure, rounded } from "./support/measure.mjs";

const [POSTS_A_PAGE, PAGES_AN_APPEND, DIMENSIONS] = [20, 200, 384];
/** A larger project is given random vectors, since embedding takes the same time for each post. */
const MAX_EMBEDDED = 10_000;

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 2000, 100_000];
const inProject = (data, work) => withProject({ data }, "create", createLogger("warn", console.error), work);

function pageNumbered(number, words) {
  const prose = (length) => Array.from({ length }, () => words[Math.floor(words.length ** random())]).join(" ");
  const url = `https://forum.example/t/${number}`;
  const posts = Array.from({ length: POSTS_A_PAGE }, (_, at) => {
    const text = prose(50);
    return { id: idOf(url, String(at)), position: at + 1, text, contentHash: sha256(text) };
  });
  return { site: "forum.example", url, threadId: idOf(url), title: prose(6), posts, fetchedAt: 1.7e12, generation: 0 };
}

function randomVectors({ posts, ...page }, model) {
  const items = posts.map(({ id, contentHash }) => ({ postId: id, hash: contentHash, chunks: 1 }));
  const floats = Buffer.from(new Float32Array(posts.length * DIMENSIONS).map(() => random() - 0.5).buffer);
  return { ...page, collection: "posts", subject: urlId(page.url), model, items, floats };
}

function append(data, pages, outputsOf) {
  return inProject(data, async ({ topics }) => {
    for (let at = 0; at < pages.length; at += PAGES_AN_APPEND) {
      await topics.append(outputsOf(pages.slice(at, at + PAGES_AN_APPEND)));
    }
  });
}

console.log(machine());
for (const size of sizes) {
  await inScratch(async (scratch) => {
    const data = join(scratch, "data");
    const model = await inProject(data, (project) => obtainTextModel(modelSource(project)));
    const { vocab } = JSON.parse(readFileSync(model.tokenizer, "utf8")).model;
    const words = Object.keys(vocab).filter((word) => /^[a-z]{2,}$/.test(word));
    const pages = Array.from({ length: size / POSTS_A_PAGE }, (_, number) => pageNumbered(number, words));
    const figures = {};
    async function time(label, ...args) {
      const run = await measure([...GLEANER, ...args, "--data", data, "--log-level", "warn"]);
      figures[label] = { "wall s": rounded(run.seconds), "CPU s": rounded(run.cpuSeconds), "peak MB": run.megabytes };
    }

    await append(data, pages, (posts) => ({ posts }));
    await time("first search", "search", words[100]);
    await time("search by keyword", "search", words[100]);
    if (size <= MAX_EMBEDDED) await time("index", "index");
    else await append(data, pages, (some) => ({ vectors: some.map((page) => randomVectors(page, model.name)) }));
    // As a replay of the miner leaves them.
    await append(data, pages, (some) => ({ posts: some.map((page) => ({ ...page, generation: 1 })) }));
    await time("index, with every post written again", "index");
    await time("first search after that", "search", words[100]);
    await time("search by keyword and meaning", "search", words[100]);
    console.log(`${size} posts`);
    console.table(figures);
  });
}
