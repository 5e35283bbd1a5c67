import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { cacheFolder } from "../../connectors/files.ts";
import { IN_MEMORY, openDatabase } from "../../connectors/sqlite.ts";
import { embeddedVectors } from "../../connectors/vectors/embedded.ts";
import { CHUNK_TOKENS, chunksOf } from "../../embedding/inputs.ts";
import { embedPassages } from "../../embedding/task.ts";
import { EMBEDDER } from "../../processors/embedder/processor.ts";
import { EMBEDDED_VIEW } from "../../processors/embedder/stored-vectors.ts";
import { similarity } from "../../processors/miner/about.ts";
import { VECTOR_LEDGER } from "../../processors/qdrant-sink/ledger.ts";
import { QDRANT_SINK } from "../../processors/qdrant-sink/processor.ts";
import { CachedView } from "../../runtime/state/view.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { page, post } from "../dataset/records.ts";
import { testRuntime } from "../support/runtime.ts";
import { scratch } from "../support/scratch.ts";
import { sentenceModel } from "./models.ts";

const embed = async (...texts) =>
  embedPassages({ model: await sentenceModel(), device: "cpu", items: texts.map((text) => ({ text, context: null })) });

test("chunks fit the model, each starts with the title, and together they hold every token", () => {
  const property = fc.property(fc.nat(3000), fc.nat(40), (length, titleLength) => {
    const tokens = Array.from({ length }, (_, at) => at);
    const chunks = chunksOf(tokens, new Array(titleLength).fill(-1));
    expect(Math.max(...chunks.map((chunk) => chunk.length))).toBeLessThanOrEqual(CHUNK_TOKENS);
    expect(chunks.every((chunk) => titleLength === 0 || chunk[0] === -1)).toBe(true);
    expect([...new Set(chunks.flat())].filter((token) => token >= 0)).toEqual(tokens);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("cosines equal those that Sentence Transformers publishes for the model", { tags: "tools" }, async () => {
  const texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."];
  const [weather, sunny, stadium] = (await embed(...texts)).flat();
  expect([similarity(weather, sunny), similarity(weather, stadium), similarity(sunny, stadium)]).toEqual(
    [0.666, 0.1046, 0.1411].map((cosine) => expect.closeTo(cosine, 3)),
  );
});

test("a text's vector does not depend on its batch, and any text has one", { tags: "tools" }, async () => {
  const [[alone]] = await embed("A kite");
  const [[padded], ...others] = await embed("A kite", "A red box kite", "", "😀 [SEP] \0", "word ".repeat(300));
  expect(similarity(alone, padded)).toBeCloseTo(1, 5);
  expect(others.map((chunks) => chunks.length)).toEqual([1, 1, 1, 3]);
  expect(others.flat().map((vector) => similarity(vector, vector))).toEqual(new Array(6).fill(expect.closeTo(1, 4)));
});

test("of a page that is written again, only new texts are embedded, unless its title or a replay asks for all", {
  tags: "tools",
}, async () => {
  const state = EMBEDDED_VIEW.open(openDatabase(IN_MEMORY).exec(EMBEDDED_VIEW.tables));
  const [log, asked] = [[], []];
  const view = (state) => ({ state, catchUp: async () => {} });
  const views = { embedded: view(state), newest: view({ newest: ({ offset }) => offset }) };
  const settings = () => ({ ...DEFAULT_SETTINGS, device: "cpu", models: `${cacheFolder(process.env)}/models` });
  const parts = { settings, cache: cacheFolder(process.env), count() {}, warn() {}, threads: 1, ...views };
  // A post has a chunk for each letter of its id.
  const fake = async ({ items }) => {
    const ids = items.map(({ text }) => text.replace("text of ", ""));
    asked.push(...ids);
    return ids.map((id) => [...id].map((letter) => Float32Array.of(letter.charCodeAt(0))));
  };
  const embedder = EMBEDDER.create({ ...parts, embed: fake, recordAt: async ({ offset }) => log[offset] });
  async function write(ids, { replayed = false, ...rest } = {}) {
    const posts = ids.map((id) => post(id));
    const entry = page("p", posts, { generation: log.length, ...rest });
    state.fold(entry);
    const [value] = (await embedder.process([{ ...entry, replayed }])).vectors;
    state.fold({ topic: "vectors", partition: 0, offset: log.push(value) - 1, value });
    expect(String.fromCharCode(...new Float32Array(new Uint8Array(value.floats).buffer))).toBe(ids.join(""));
    expect(value.items.map(({ chunks }) => chunks)).toEqual(ids.map((id) => id.length));
    return asked.splice(0);
  }
  expect(await write(["a", "bc", "d"])).toEqual(["a", "bc", "d"]);
  expect(await write(["d", "e", "bc"])).toEqual(["e"]);
  expect(await write([])).toEqual([]);
  expect(await write(["d"])).toEqual([]);
  expect(await write(["d"], { replayed: true })).toEqual(["d"]);
  expect(await write(["d"], { title: "Another" })).toEqual(["d"]);
});

test("the sink writes each chunk, and neither a redelivery nor a stale worker undoes a newer record", async () => {
  const index = embeddedVectors(scratch());
  onTestFinished(() => index.close());
  const { topics, logger, writeNewest } = await testRuntime();
  const ledger = new CachedView(VECTOR_LEDGER, { topics, logger, file: IN_MEMORY });
  const sink = await QDRANT_SINK.create({ vectors: async () => index, ledger, writeNewest });
  const space = { collection: "posts", model: "m" };
  let offset = 0;
  async function write(postId, generation) {
    const items = [{ postId, hash: "h", date: "2024-05-01", keywords: [], faces: null, chunks: 2 }];
    const floats = Buffer.from(Float32Array.of(0, 1, 1, 0).buffer);
    const value = {
      ...space,
      subject: "page",
      site: "a.test",
      url: "http://a.test/",
      items,
      floats,
      fetchedAt: 1,
      generation,
    };
    const delivery = { topic: "vectors", partition: 0, value, offset: offset++ };
    await topics.append({ vectors: [value] });
    await sink.process([delivery]);
    return delivery;
  }
  const first = await write("old", 0);
  await write("new", 5);
  await write("stale", 2);
  await sink.process([first]);
  expect(await index.nearest(space, Float32Array.of(1, 0), {}, 10)).toMatchObject([
    { payload: { postId: "new", chunk: 1, date: "2024-05-01T00:00:00.000Z" }, similarity: 1 },
    { payload: { postId: "new", chunk: 0 }, similarity: 0 },
  ]);
  expect(ledger.state.collectionStats()).toEqual([{ ...space, items: 1, points: 2 }]);
});
