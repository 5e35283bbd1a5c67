import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { getContent, putContent } from "../../connectors/blobs/blobs.ts";
import { contentKey } from "../../schemas/blob-keys.ts";

/** What every blob store must do. `open` gives an empty store that shares nothing with the ones before. */
export function blobsContract(open) {
  test.each([0, 1, 70_000, 6_000_000])("a blob of %i bytes comes back the same", async (size) => {
    const [blobs, bytes] = [open(), randomBytes(size)];
    await blobs.put("posts/a.json", bytes);
    expect((await blobs.get("posts/a.json")).equals(bytes)).toBe(true);
  });

  test("a missing or deleted blob is null, and deleting it again is no error", async () => {
    const blobs = open();
    expect(await blobs.get("posts/a.json")).toBeNull();
    await blobs.put("posts/a.json", Buffer.from("a"));
    await blobs.delete("posts/a.json");
    await blobs.delete("posts/a.json");
    expect(await blobs.get("posts/a.json")).toBeNull();
  });

  test("a reader among racing writers sees one whole blob or another", async () => {
    const blobs = open();
    const versions = Array.from({ length: 8 }, (_, n) => Buffer.alloc(600_000 + n, n));
    await blobs.put("a", versions[0]);
    const seen = await Promise.all(
      versions.flatMap((version) => [blobs.get("a"), blobs.put("a", version).then(() => blobs.get("a"))]),
    );
    for (const bytes of seen) expect(versions.some((version) => version.equals(bytes))).toBe(true);
  });

  test("two projects do not see each other's blobs", async () => {
    const [one, other] = [open(), open()];
    await one.put("a", Buffer.from("a"));
    expect(await other.get("a")).toBeNull();
    expect(one.location).not.toBe(other.location);
  });

  test.each(["", "..", "../a", "a/../../b", "/a", "a//b", "a/", "a\\..\\b", "a\0"])(
    "the key %j is refused",
    async (key) => {
      const blobs = open();
      for (const action of [blobs.put, blobs.get, blobs.delete]) {
        await expect(action(key, Buffer.from("a"))).rejects.toThrow("not a valid blob key");
      }
    },
  );

  test("content is found by its hash, and damage to it is noticed", async () => {
    const blobs = open();
    const hash = await putContent(blobs, Buffer.from("picture"));
    expect((await getContent(blobs, hash)).toString()).toBe("picture");
    await blobs.put(contentKey(hash), Buffer.from("pictura"));
    await expect(getContent(blobs, hash)).rejects.toThrow("damaged");
  });
}
