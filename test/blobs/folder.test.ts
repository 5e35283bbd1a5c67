import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderBlobs } from "../../connectors/blobs/folder.ts";
import { scratch } from "../support/scratch.ts";
import { blobsContract } from "./contract.ts";

blobsContract(() => folderBlobs(join(scratch(), "blobs")));

test("a write that fails leaves no partial file", async () => {
  const blobs = folderBlobs(scratch());
  await blobs.put("a/b", Buffer.from("b"));
  await expect(blobs.put("a", Buffer.from("a"))).rejects.toThrow();
  expect(readdirSync(blobs.location, { recursive: true })).toEqual(["a", "a/b"]);
});
