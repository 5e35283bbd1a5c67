import fc from "fast-check";
import { expect, test } from "vitest";
import { imagesAmong } from "../../dataset/rows/images.ts";
import { urlId } from "../../schemas/ids.ts";
import { at, catalogOf, deadLetter, detection, image, page, post, rejection, rowsOf, verdict } from "./records.ts";

const idsOf = (entries) => rowsOf(entries).posts.map(({ id }) => id);

test("a later fetch or generation replaces a page, a stale write does not, and an empty record deletes", () => {
  const replayed = page("p", [post("b")], { generation: 5 });
  expect(idsOf([page("p", [post("a")]), replayed, page("p", [post("stale")])])).toEqual(["b"]);
  expect(idsOf([page("p", [post("c")], { fetchedAt: 2 }), replayed])).toEqual(["c"]);
  expect(idsOf([replayed, page("p", [], { fetchedAt: 2 })])).toEqual([]);
});

test("a post on two pages is exported once, from the shorter URL, and from the other when that loses it", () => {
  const both = [
    page("p?page=all", [post("a", { images: ["i"] })]),
    page("p", [post("a", { images: ["i"] })]),
    image("i", "s"),
  ];
  expect(rowsOf(both)).toMatchObject({ posts: [{ url: at("p") }], images: [{ pageUrl: at("p") }] });
  expect(rowsOf([...both, page("p", [], { fetchedAt: 2 })]).posts).toMatchObject([{ url: at("p?page=all") }]);
});

test("an image has a row for each post that shows it, one if it was a seed, and none otherwise", () => {
  const posts = [post("a", { images: ["i", "undownloaded"] }), post("b", { images: ["i"] })];
  const { images } = rowsOf([
    page("p", posts),
    image("i", "s"),
    image("seed", "t", { seeded: true }),
    image("unshown", "u"),
  ]);
  expect(images.map(({ url, postId }) => [url, postId])).toEqual([
    [at("seed"), null],
    [at("i"), "a"],
    [at("i"), "b"],
  ]);
});

test("a search finds an image's rows by its URL, by its original and by its post, and no others", () => {
  const posts = [post("a", { images: ["i"] }), post("b", { images: ["i", "j"] }), post("c", { images: ["k"] })];
  const catalog = catalogOf([page("p", posts), image("i", "s"), image("j", "t"), image("k", "u"), verdict("u", "t")]);
  const found = (among) =>
    imagesAmong(catalog, { urlIds: [], originals: [], postIds: [], ...among }).map(
      ({ row }) => row.postId + row.sha256,
    );
  expect(found({ urlIds: [urlId(at("i"))] })).toEqual(["as", "bs"]);
  expect(found({ originals: ["t"] })).toEqual(["bt", "cu"]);
  expect(found({ postIds: ["a"] })).toEqual(["as"]);
});

test("a worker without the model never undoes an examination, and a duplicate has no faces of its own", () => {
  const shown = [page("p", [post("a", { images: ["i", "j"] })]), image("i", "s"), image("j", "t"), verdict("t", "s")];
  expect(rowsOf([...shown, detection("s", [{ x: 1 }]), detection("s", null, 9)]).images).toMatchObject([
    { duplicateOf: null, faces: [{ x: 1 }] },
    { duplicateOf: "s", faces: null },
  ]);
});

test("a success clears a rejection or a dead letter, and an image's rejection lapses with its post", () => {
  const reasons = (entries) => rowsOf(entries).rejections.map(({ reason }) => reason);
  const failures = [rejection("page", "p", "timeout"), deadLetter("p"), rejection("image", "i", "not-found")];
  expect(reasons(failures)).toEqual(["dead-letter", "timeout"]);
  expect(reasons([...failures, page("p", [post("a", { images: ["i"] })], { fetchedAt: 2 })])).toEqual(["not-found"]);
});

test("neither the order nor the repetition of records changes the rows", () => {
  const [path, picture, sha] = [
    ["p", "q", "p?page=2"],
    ["i", "j", "k"],
    ["s", "t", "u"],
  ].map((words) => fc.constantFrom(...words));
  const rank = fc.nat(2);
  const posts = fc.uniqueArray(
    fc.tuple(fc.constantFrom("a", "b", "c"), fc.uniqueArray(picture)).map(([id, images]) => post(id, { images })),
    { selector: ({ id }) => id },
  );
  // Each record comes with its subject and version. Processors are deterministic, so those decide its content.
  const versioned = (key, value) => ({ key: JSON.stringify(key), value });
  const record = fc.oneof(
    fc
      .tuple(path, rank, rank, posts)
      .map(([p, fetchedAt, generation, all]) =>
        versioned(["page", p, fetchedAt, generation], page(p, all, { fetchedAt, generation })),
      ),
    fc
      .tuple(picture, rank, sha, fc.boolean())
      .map(([p, fetchedAt, s, seeded]) => versioned(["image", p, fetchedAt], image(p, s, { fetchedAt, seeded }))),
    fc
      .tuple(sha, rank, fc.option(sha))
      .map(([s, generation, original]) => versioned(["verdict", s, generation], verdict(s, original, generation))),
    fc
      .tuple(sha, rank, fc.boolean())
      .map(([s, x, seen]) => versioned(["faces", s, x, seen], detection(s, seen ? [{ x }] : null, x))),
    fc
      .tuple(fc.constantFrom("page", "image"), fc.oneof(path, picture), rank, fc.constantFrom("timeout", "not-found"))
      .map(([kind, p, fetchedAt, reason]) =>
        versioned([kind, "refused", p, fetchedAt], rejection(kind, p, reason, { fetchedAt })),
      ),
    fc.tuple(path, rank).map(([p, fetchedAt]) => versioned(["dead", p, fetchedAt], deadLetter(p, { fetchedAt }))),
  );
  const logs = fc
    .uniqueArray(record, { selector: ({ key }) => key, minLength: 10, maxLength: 30 })
    .map((records) => records.map(({ value }) => value))
    .chain((log) => fc.tuple(fc.constant(log), fc.shuffledSubarray([...log, ...log], { minLength: log.length * 2 })));
  fc.assert(
    fc.property(logs, ([log, shuffled]) => {
      const rows = rowsOf(shuffled);
      expect(rows).toEqual(rowsOf(log));
      expect(new Set(rows.posts.map(({ id }) => id)).size).toBe(rows.posts.length);
    }),
    { seed: 7, numRuns: 150 },
  );
});
