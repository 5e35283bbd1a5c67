import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { getContent } from "../../connectors/blobs/blobs.ts";
import { DecodedImageCache } from "../../connectors/images/decoded-cache.ts";
import { hammingDistance } from "../../processors/dedup/hamming.ts";
import { DOWNLOADER } from "../../processors/downloader/processor.ts";
import { inspect } from "../../processors/downloader/task.ts";
import { thumbnailKey } from "../../schemas/blob-keys.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { lease, testFetcher } from "../http/leases.ts";
import { reply, startSite } from "../support/site.ts";
import { ANY_SIZE } from "./photos.ts";
import { picture, svg } from "./pictures.ts";

/** Serves the bytes as HTML at `path`. With `asked`, the lease is the last hop of a redirect from there. */
async function download(bytes, { settings = {}, path = "/a.txt", asked = path } = {}) {
  const site = await startSite({ [path]: reply(200, {}, bytes) });
  const { leaseFetcher, blobs } = testFetcher({ settings });
  const parts = {
    settings: () => ({ ...DEFAULT_SETTINGS, ...settings }),
    blobs,
    leaseFetcher: async () => leaseFetcher,
    inspect,
    threads: 1,
    decodedImages: new DecodedImageCache(),
  };
  const value = lease(site.url(path), { kind: "image", subject: site.url(asked) });
  const outputs = await (await DOWNLOADER.create(parts)).process([{ value }], new AbortController().signal);
  return { image: outputs.images?.[0], reason: outputs.rejections?.[0].reason, blobs, site };
}

describe("what is kept", () => {
  test.each(["jpeg", "png", "webp", "gif", "avif"])(
    "%s is known by its content and stored untouched",
    async (format) => {
      const bytes = await sharp(await picture(1, { width: 320, height: 160 }))
        .toFormat(format, { effort: 1 })
        .toBuffer();
      const { image, blobs } = await download(bytes);
      expect(image).toMatchObject({ format, width: 320, height: 160, bytes: bytes.length });
      expect((await getContent(blobs, image.sha256)).equals(bytes)).toBe(true);
      const thumbnail = await sharp(await blobs.get(thumbnailKey(image.sha256))).metadata();
      expect(thumbnail).toMatchObject({ format: "jpeg", width: 256, height: 128 });
    },
  );

  test("a 400 by 200 JPEG with EXIF orientation 6 is 200 by 400, and hashed upright", async () => {
    const upright = await picture(2, { width: 200, height: 400 });
    const stored = await sharp(upright).rotate(270).withMetadata({ orientation: 6 }).jpeg({ quality: 95 }).toBuffer();
    expect(await sharp(stored).metadata()).toMatchObject({ width: 400, height: 200 });
    const { image } = await download(stored);
    expect(image).toMatchObject({ width: 200, height: 400 });
    expect(hammingDistance(image.phash, (await download(upright)).image.phash)).toBeLessThanOrEqual(2);
  });

  test("a dark logo on transparency is analysed on white", async () => {
    const logo = () => sharp(svg(100, 100, '<path d="M10 15L85 30L30 90z"/>'));
    const { image, blobs } = await download(await logo().png().toBuffer());
    const onWhite = await download(await logo().flatten({ background: "white" }).png().toBuffer());
    expect(image.phash).toBe(onWhite.image.phash);
    const [corner] = await sharp(await blobs.get(thumbnailKey(image.sha256)))
      .raw()
      .toBuffer();
    expect(corner).toBeGreaterThan(250);
  });

  test.each([
    ["16-bit", (image) => image.toColourspace("rgb16")],
    ["16-bit with alpha", (image) => image.ensureAlpha().toColourspace("rgb16")],
    ["grey with alpha", (image) => image.ensureAlpha().toColourspace("b-w")],
  ])("a %s PNG hashes like its plain twin", async (_, change) => {
    const plain = await sharp(await picture(3))
      .greyscale()
      .removeAlpha()
      .png()
      .toBuffer();
    const { image } = await download(await change(sharp(plain)).png().toBuffer());
    expect(hammingDistance(image.phash, (await download(plain)).image.phash)).toBeLessThanOrEqual(2);
  });

  test("an image keeps the URL that was asked for, whatever it redirects to", async () => {
    const { image, site } = await download(await picture(1), { asked: "/attachment?id=3", path: "/files/cat.png" });
    expect(image.url).toBe(site.url("/attachment?id=3"));
  });
});

describe("what is left out", () => {
  test.each([
    ["an HTML page", "<html>Log in to see attachments"],
    ["an SVG", svg(100, 100, "")],
    ["an empty answer", ""],
  ])("%s is not an image", async (_, bytes) => {
    expect(await download(bytes, { path: "/a.jpg" })).toMatchObject({ reason: "not-an-image", image: undefined });
  });

  test.each([
    ["jpeg", {}],
    ["jpeg", { progressive: true }],
    ["png", {}],
    ["webp", {}],
    ["gif", {}],
    ["avif", { effort: 0 }],
  ])("a truncated %s %o is corrupt", async (format, options) => {
    const whole = await sharp(await picture(1))
      .toFormat(format, options)
      .toBuffer();
    expect((await download(whole.subarray(0, whole.length * 0.6))).reason).toBe("image-corrupt");
  });

  test.each([
    [{ minImageSide: 301 }, "image-too-small"],
    [{ maxImageMegapixels: 0.1 }, "too-many-pixels"],
    [{ maxImageMegabytes: 0.001 }, "too-large"],
    [{ minImageSide: 300, maxImageMegapixels: 0.12 }, undefined],
  ])("under %o, the reason for a 400 by 300 image is %s", async (settings, reason) => {
    expect((await download(await picture(1), { settings })).reason).toBe(reason);
  });

  test("a redirect to a picture named as a stand-in is rejected, but a picture asked for by that name is kept", async () => {
    const [bytes, path] = [await picture(1), "/images/photo_unavailable.png"];
    expect((await download(bytes, { path, asked: "/photos/1.jpg" })).reason).toBe("image-placeholder");
    expect((await download(bytes, { path })).image).toBeDefined();
    expect((await download(bytes, { path: "/f/cast-removed.png", asked: "/attachment?id=3" })).image).toBeDefined();
  });

  test("damage anywhere in a file gives an inspection or a refusal, never an error", async () => {
    const source = await picture(1, { width: 64, height: 48 });
    const files = await Promise.all(["jpeg", "png", "webp", "gif"].map((as) => sharp(source).toFormat(as).toBuffer()));
    const property = fc.asyncProperty(fc.constantFrom(...files), fc.nat(400), fc.nat(255), async (file, at, byte) => {
      const bytes = Buffer.from(file).fill(byte, at, at + 1);
      const result = await inspect({ bytes, ...ANY_SIZE, maxPixels: 1e6 });
      expect(result.phash ?? result.reason).toMatch(/^[0-9a-f]{16}$|image|pixels/);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
