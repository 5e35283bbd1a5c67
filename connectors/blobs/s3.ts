import { DeleteObjectCommand, GetObjectCommand, NoSuchKey, PutObjectCommand } from "@aws-sdk/client-s3";
import { firstLineOf, Outage, UserError } from "../../schemas/errors.ts";
import type { Blobs } from "./blobs.ts";
import { checkKey } from "./blobs.ts";
import { CREDENTIALS_HINT, openS3, type S3Address } from "./s3-client.ts";

/** Blobs in a bucket, under `<prefix>/`. */
export function s3Blobs({ prefix, ...address }: S3Address & { prefix: string }): Blobs {
  const { client, bucket } = openS3(address);
  const url = address.url.replace(/\/$/, "");

  async function atKey<T>(key: string, act: (object: { Bucket: string; Key: string }) => Promise<T>): Promise<T> {
    const object = { Bucket: bucket, Key: `${prefix}/${checkKey(key)}` };
    try {
      return await act(object);
    } catch (error) {
      throw explain(error, url);
    }
  }

  return {
    location: `${url}/${prefix}`,
    put: (key, bytes) =>
      atKey(key, async (object) => {
        await client.send(new PutObjectCommand({ ...object, Body: bytes }));
      }),
    get: (key) =>
      atKey(key, async (object) => {
        try {
          const { Body } = await client.send(new GetObjectCommand(object));
          const bytes = (await Body?.transformToByteArray()) ?? new Uint8Array();
          return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
        } catch (error) {
          if (error instanceof NoSuchKey) return null;
          throw error;
        }
      }),
    delete: (key) =>
      atKey(key, async (object) => {
        await client.send(new DeleteObjectCommand(object));
      }),
    close: () => client.destroy(),
  };
}

type SdkError = Error & { $metadata?: { httpStatusCode?: number } };

function explain(cause: unknown, url: string): Error {
  const { name, $metadata } = cause as SdkError;
  const status = $metadata?.httpStatusCode;
  const said = firstLineOf(cause);
  if (name === "CredentialsProviderError") {
    return new UserError(`There are no credentials for ${url} (${said}). ${CREDENTIALS_HINT}.`, { cause });
  }
  if (!status || status >= 500 || status === 408 || status === 429 || name === "RequestTimeout") {
    return new Outage("s3", `S3 at ${url}`, `${status ? `HTTP ${status}, ` : ""}${said}`, { cause });
  }
  if (name === "NoSuchBucket") return new UserError(`The bucket ${url} does not exist. Create it first.`, { cause });
  if (status === 401 || status === 403) {
    return new UserError(
      `${url} refused the credentials (${name}). ${CREDENTIALS_HINT} to a key that may list, read, write and delete.`,
      { cause },
    );
  }
  return new UserError(`${url} answered HTTP ${status} (${name}: ${said}). Check --s3 and AWS_REGION.`, { cause });
}
