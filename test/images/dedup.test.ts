import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { HammingIndex, hammingDistance, RADIUS } from "../../processors/dedup/hamming.ts";
import { sha256 } from "../../schemas/ids.ts";
import { needShared } from "../support/shared.ts";
import { testDedup } from "./judge.ts";
import { photos } from "./photos.ts";
import { label, picture, svg } from "./pictures.ts";

const copyOf = (bytes, width = 300, quality = 70) => sharp(bytes).resize(width).jpeg({ quality }).toBuffer();
const drawn = (shapes) =>
  sharp(svg(200, 200, shapes))
    .png()
    .toBuffer();

describe("verdicts", () => {
  test("a copy points to its original and skips the detector, in the same batch or a later one", async () => {
    const { judge } = testDedup();
    const [original, other] = [await picture(1), await picture(2)];
    const first = await judge([original, await copyOf(original), other]);
    expect(first.originals).toEqual([null, sha256(original), null]);
    expect(first.unique.map((image) => image.sha256)).toEqual([sha256(original), sha256(other)]);
    expect(await judge([await copyOf(other, 120)])).toMatchObject({ originals: [sha256(other)], unique: [] });
  });

  test("the same bytes at another URL get no second verdict", async () => {
    const { judge } = testDedup();
    const bytes = await picture(1);
    expect((await judge([bytes, bytes])).verdicts).toHaveLength(1);
    expect(await judge([bytes])).toMatchObject({ verdicts: [], unique: [] });
  });

  test("a redelivery repeats the verdict and the unique image", async () => {
    const { judge } = testDedup();
    const original = await picture(1);
    const [files, at] = [[original, await copyOf(original)], { url: "http://a.test/same" }];
    const first = await judge(files, at);
    expect(await judge(files, at)).toEqual(first);
  });

  test("a replay decides afresh, and a stale worker repeats what the replay decided", async () => {
    const { judge } = testDedup();
    const original = await picture(1);
    const [copy, url] = [await copyOf(original), "http://a.test/same"];
    await judge([original, copy], { url });
    expect((await judge([copy], { url, generation: 4 })).originals).toEqual([null]);
    expect((await judge([original], { url, generation: 4 })).originals).toEqual([sha256(copy)]);
    expect((await judge([original], { url })).verdicts).toMatchObject([{ duplicateOf: sha256(copy), generation: 4 }]);
  });
});

describe("what stays apart", () => {
  test("one template with different text, while a copy finds its own among them", async () => {
    const { judge } = testDedup();
    const texts = ["135", "136", "138", "735", "195", "1356", "420", "999"];
    const memes = await Promise.all(texts.map((text) => picture(3, { extra: label(text, 12) })));
    const { verdicts, originals } = await judge(memes);
    expect(verdicts.every(({ phash }) => hammingDistance(phash, verdicts[0].phash) <= RADIUS)).toBe(true);
    expect(originals).toEqual(texts.map(() => null));
    expect((await judge([await copyOf(memes[6], 360)])).originals).toEqual([sha256(memes[6])]);
  });

  test("two pages of figures that look alike from afar", async () => {
    const page = (seed) => {
      const rows = Array.from({ length: 9 }, (_, row) =>
        label(`${seed * 7919 ** 2 * (row + 11)}`, 10, 5, 5 + row * 20),
      );
      return picture(4, { extra: rows.join("") });
    };
    expect((await testDedup().judge([await page(21), await page(22)])).originals).toEqual([null, null]);
  });

  test("flat images and gradients", async () => {
    const flat = ["#fff", "#fefefe", "#f00", "#000"].map((fill) => `<rect width="200" height="200" fill="${fill}"/>`);
    const gradients = ["#00f", "#00e"].map(
      (colour) =>
        `<linearGradient id="g"><stop stop-color="white"/><stop offset="1" stop-color="${colour}"/></linearGradient>
         <rect width="200" height="200" fill="url(#g)"/>`,
    );
    const { unique } = await testDedup().judge(await Promise.all([...flat, ...gradients].map(drawn)));
    expect(unique).toHaveLength(6);
  });

  test("dark logos on transparency", async () => {
    const logos = ['<path d="M20 30L170 60L60 180z"/>', '<path d="M180 20L150 170L30 120L90 90z"/>'];
    const { verdicts, unique } = await testDedup().judge(await Promise.all(logos.map(drawn)));
    expect(unique).toHaveLength(2);
    expect(hammingDistance(verdicts[0].phash, verdicts[1].phash)).toBeGreaterThan(RADIUS);
  });

  test("a picture in other colours, or stretched", async () => {
    const original = await picture(5);
    const grey = await sharp(original).greyscale().png().toBuffer();
    const stretched = await sharp(original).resize(400, 200, { fit: "fill" }).png().toBuffer();
    expect((await testDedup().judge([original, grey, stretched])).unique).toHaveLength(3);
  });
});

test(
  "of the shared photos no distinct pair is merged, and every resized or recompressed copy is",
  { tags: "slow" },
  async (context) => {
    needShared(context);
    const { judge } = testDedup();
    const all = photos();
    const bySha = new Map(all.map((photo) => [photo.sha256, photo]));
    const { verdicts } = await judge(all.map(({ bytes }) => bytes));
    const merged = verdicts.filter(({ duplicateOf }) => duplicateOf);
    for (const { sha256, duplicateOf } of merged) {
      expect(bySha.get(sha256).group ?? "none").toBe(bySha.get(duplicateOf).group);
    }
    // Those that stay apart differ: transparent corners, no colour, and a different numeral on each of exif/.
    const apart = verdicts.filter((verdict) => !verdict.duplicateOf).map(({ sha256 }) => bySha.get(sha256).file);
    expect(apart.filter((file) => file.startsWith("variants/"))).toEqual(
      ["alpha.png", "grey.jpg", "orientation-1.jpg"].map((name) => `variants/${name}`),
    );

    const wears = [
      (image, width) => image.resize(Math.round(width / 2)).jpeg({ quality: 75 }),
      (image) => image.jpeg({ quality: 35 }),
      (image, width) =>
        image.resize({ width: Math.round(width * 0.8), kernel: "cubic" }).webp({ quality: 60, effort: 0 }),
      (image) => image.resize(150, 150, { fit: "inside", kernel: "linear" }).jpeg({ quality: 70 }),
    ];
    const missed = [];
    const distinct = all.filter(({ group }) => !group);
    for (const [at, { bytes, width, file, sha256 }] of distinct.entries()) {
      const image = sharp(bytes, { autoOrient: true, ignoreIcc: true }).flatten({ background: "white" });
      const { originals } = await judge([await wears[at % wears.length](image, width).toBuffer()]);
      if (originals[0] !== sha256) missed.push(file);
    }
    await context.annotate(`${merged.length} variants merged, and ${distinct.length - missed.length} made copies`);
    expect(missed).toEqual([]);
  },
  400_000,
);

describe("the Hamming index", () => {
  const hex = (bits) => bits.toString(16).padStart(16, "0");

  test("it finds exactly what a scan finds", () => {
    const index = new HammingIndex();
    const stored = [];
    const flips = fc.array(fc.uniqueArray(fc.bigInt(0n, 63n), { minLength: 4, maxLength: 8 }), { maxLength: 30 });
    const property = fc.property(fc.bigInt(0n, 2n ** 64n - 1n), flips, (query, neighbours) => {
      for (const bits of [[], ...neighbours]) {
        const hash = bits.reduce((flipped, bit) => flipped ^ (1n << bit), query);
        index.add(hex(hash), stored.push(hash));
      }
      const scanned = stored
        .map((hash, at) => ({ id: at + 1, distance: (hash ^ query).toString(2).replaceAll("0", "").length }))
        .filter(({ distance }) => distance <= RADIUS);
      expect(index.near(hex(query))).toEqual(scanned.sort((a, b) => a.distance - b.distance));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("it keeps every hash as it grows past a page", () => {
    const index = new HammingIndex();
    const hashOf = (id) => sha256(String(id)).slice(0, 16);
    for (let id = 1; id <= 70_000; id++) index.add(hashOf(id), id);
    for (const id of [1, 65_535, 65_536, 70_000]) expect(index.near(hashOf(id))).toEqual([{ id, distance: 0 }]);
  });
});
