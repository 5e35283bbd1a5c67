import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { embeddedVectors } from "../../connectors/vectors/embedded.ts";
import { qdrantVectors } from "../../connectors/vectors/qdrant.ts";
import { Outage, UserError } from "../../schemas/errors.ts";
import { idOf } from "../../schemas/ids.ts";
import { scratch } from "../support/scratch.ts";
import { reply, startSite } from "../support/site.ts";
import { QDRANT_KIND, useQdrant } from "./qdrant.ts";

const getQdrant = useQdrant();
const POSTS = { collection: "posts", model: "one-model" };

const towards = (degrees) => Float32Array.of(Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180));

function point(subject, postId, degrees, fields = {}) {
  const blank = { chunk: 0, date: null, keywords: [], blobKeys: [], hash: "h", faces: null };
  const payload = { site: "a.test", url: "http://a.test/", subject, postId, ...blank, ...fields };
  return { id: idOf(subject, postId), vector: towards(degrees), payload };
}

const found = async (index, filter = {}, limit = 1000) =>
  (await index.nearest(POSTS, towards(0), filter, limit)).map(({ payload }) => payload.postId);

/** Each gives a function that opens one and the same store. */
const STORES = {
  "the embedded index": async (folder = scratch()) => {
    return () => {
      const index = embeddedVectors(folder);
      onTestFinished(() => index.close());
      return index;
    };
  },
  [QDRANT_KIND]: async () => {
    const place = await getQdrant();
    return () => qdrantVectors({ ...place, project: "p" });
  },
};

for (const [name, store] of Object.entries(STORES)) {
  describe(name, { tags: name === QDRANT_KIND ? "tools" : [] }, () => vectorIndexContract(store));
}

function vectorIndexContract(store) {
  test("before the first point it holds nothing, finds nothing and deletes nothing", async () => {
    const index = (await store())();
    await index.replace(POSTS, ["page"], []);
    expect([await index.count(POSTS), await found(index)]).toEqual([0, []]);
  });

  test("the closest come first, with their cosine and payload, also after reopening", async () => {
    const open = await store();
    const near = point("page", "near", 60, { keywords: ["it's", '"x" OR 1'], date: "2024-05-06T07:08:09.000Z" });
    await open().replace(POSTS, ["page"], [point("page", "far", 170), near, point("page", "between", 100)]);
    const index = open();
    expect(await found(index, {}, 2)).toEqual(["near", "between"]);
    const [best] = await index.nearest(POSTS, towards(0), {}, 1);
    expect(best).toMatchObject({ payload: near.payload, similarity: expect.closeTo(0.5, 4) });
    expect([await index.count(POSTS), await index.count({ ...POSTS, collection: "images" })]).toEqual([3, 0]);
  });

  test("filters apply before the limit, and a date filter leaves out what has no date", async () => {
    const index = (await store())();
    const [site, [may, june]] = ["a-long-name.test:8080", ["2024-05-01T00:00:00.000Z", "2024-06-01T00:00:00.000Z"]];
    const dated = [point("p", "may", 20, { date: may }), point("p", "june", 30, { date: june, site })];
    await index.replace(POSTS, ["p"], [point("p", "undated", 10), ...dated]);
    expect(await found(index, { site }, 1)).toEqual(["june"]);
    expect(await found(index, { site: "' OR ''='" })).toEqual([]);
    expect(await found(index, { since: Date.parse(may) })).toEqual(["may", "june"]);
    expect(await found(index, { before: Date.parse(june) })).toEqual(["may"]);
  });

  test("after any writes, repeats included, each subject has the points of its last write", async () => {
    const index = (await store())();
    const subjects = ["a", "b", "c"];
    const write = fc.tuple(fc.constantFrom(...subjects), fc.uniqueArray(fc.nat(5)));
    const property = fc.asyncProperty(fc.array(write, { maxLength: 6 }), async (writes) => {
      await index.replace(POSTS, subjects, []);
      for (const [subject, posts] of writes) {
        const points = posts.map((post) => point(subject, subject + post, post));
        await index.replace(POSTS, [subject], points);
      }
      const last = [...new Map(writes)].flatMap(([subject, posts]) => posts.map((post) => subject + post));
      expect((await found(index)).sort()).toEqual(last.sort());
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  test("a write of more points than one request takes arrives whole", async () => {
    const index = (await store())();
    const points = Array.from({ length: 600 }, (_, at) => point("page", `${at}`, at / 4));
    await index.replace(POSTS, ["page"], points);
    expect(await found(index)).toHaveLength(600);
  });

  test("a collection made for another model is refused, for writing and for searching", async () => {
    const open = await store();
    await open().replace(POSTS, ["page"], [point("page", "kept", 0)]);
    const [index, other] = [open(), { ...POSTS, model: "another-model" }];
    for (const use of [() => index.replace(other, ["page"], []), () => index.nearest(other, towards(0), {}, 1)]) {
      await expect(use()).rejects.toBeInstanceOf(UserError);
      await expect(use()).rejects.toThrow(/made for the model one-model, not another-model/);
    }
    expect(await found(index)).toEqual(["kept"]);
  });
}

describe("Qdrant alone", { tags: "tools" }, () => {
  test("two projects with one prefix start at once, index the payload, and keep apart", async () => {
    const place = await getQdrant();
    const [mine, theirs] = ["mine", "theirs"].map((project) => qdrantVectors({ ...place, project }));
    await Promise.all([mine, theirs].map((index) => index.replace(POSTS, ["page"], [point("page", "post", 0)])));
    await theirs.replace(POSTS, ["page"], []);
    expect([await found(mine), await found(theirs), await theirs.count(POSTS)]).toEqual([["post"], [], 0]);
    const { payload_schema } = await place.client.getCollection(`${place.prefix}-posts`);
    expect(payload_schema).toMatchObject({ site: { data_type: "keyword" }, date: { data_type: "datetime" } });
  });

  test.each([
    [503, Outage, /cannot be reached/],
    [401, UserError, /QDRANT_API_KEY/],
    [404, UserError, /Check --qdrant/],
    [200, UserError, /Check --qdrant/],
  ])("a page with status %i, asked under the URL's path and with the key, is explained", async (status, kind, text) => {
    const server = await startSite({ "*": reply(status, {}, "<p>Hello") });
    const index = qdrantVectors({ url: server.url("/vectors/"), apiKey: "key", prefix: "x", project: "p" });
    const error = await index.count(POSTS).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(kind);
    expect(error.message).toMatch(text);
    expect(server.log).toMatchObject([{ path: "/vectors/collections/x-posts/exists", headers: { "api-key": "key" } }]);
  });

  test("a server that is down is an outage", async () => {
    const server = await startSite();
    await server.close();
    const index = qdrantVectors({ url: server.origin, prefix: "x", project: "p" });
    await expect(index.count(POSTS)).rejects.toBeInstanceOf(Outage);
  });
});
