import { randomUUID } from "node:crypto";
import { expect, inject, onTestFinished, test } from "vitest";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { UserError } from "../../schemas/errors.ts";
import { blobsContract } from "./contract.ts";

const { s3, s3Credentials } = inject("servers");

function open(options = {}) {
  const blobs = s3Blobs({ url: s3, prefix: randomUUID(), credentials: s3Credentials, ...options });
  onTestFinished(blobs.close);
  return blobs;
}

blobsContract(open);

test.each([
  ["a missing bucket", { url: s3.replace(/\w+$/, "absent") }, /bucket .*absent does not exist/],
  ["a wrong secret", { credentials: { ...s3Credentials, secretAccessKey: "wrong" } }, /refused the credentials/],
  ["an unknown key", { credentials: { ...s3Credentials, accessKeyId: "unknown" } }, /refused the credentials/],
])("%s is a user error, and is never taken for a missing blob", async (_, options, message) => {
  const blobs = open(options);
  for (const action of [blobs.put, blobs.get, blobs.delete]) {
    const error = await action("a", Buffer.from("a")).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
  }
});

test("credentials may come from the AWS variables", async () => {
  const env = { AWS_ACCESS_KEY_ID: s3Credentials.accessKeyId, AWS_SECRET_ACCESS_KEY: s3Credentials.secretAccessKey };
  expect(await open({ credentials: undefined, env }).get("a")).toBeNull();
});

test("nobody reads a blob without credentials", async () => {
  const blobs = open();
  await blobs.put("a", Buffer.from("a"));
  expect((await fetch(`${blobs.location}/a`)).status).toBe(403);
});
