import { DeleteObjectCommand, GetObjectCommand, NoSuchKey, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { fromIni } from "@aws-sdk/credential-provider-ini";
import { firstLineOf, Outage, UserError } from "../../schemas/errors.ts";
import { type Blobs, checkKey } from "./blobs.ts";

export interface S3Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface S3Address {
  /** `s3://BUCKET` on AWS, or `http(s)://HOST/BUCKET` on any other server. */
  url: string;
  /** If unset, AWS uses the SDK's default chain, and other servers only the `AWS_*` variables or a profile. */
  credentials?: S3Credentials;
  env?: NodeJS.ProcessEnv;
  /** Connection and idle timeout. */
  timeoutMs?: number;
}

const CREDENTIALS_HINT = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";

export function openS3(address: S3Address): { client: S3Client; bucket: string } {
  const { url, credentials, env = process.env, timeoutMs = 30_000 } = address;
  const [, endpoint, bucket] = /^(?:s3:\/\/|(https?:\/\/[^/@]+)\/)([^/]+)\/?$/.exec(url) ?? [];
  if (!bucket) throw new UserError(`${url} names no bucket. Give s3://BUCKET or http(s)://HOST/BUCKET.`);
  // The SDK is pinned to a release that runs on Node 20, and it has no option for this warning.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const client = new S3Client({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1",
    // A mode of `auto` in the user's AWS config would ask the metadata service.
    defaultsMode: "standard",
    // The caller retries outages. The second attempt covers a keep-alive connection that the server just closed.
    maxAttempts: 2,
    requestHandler: { connectionTimeout: timeoutMs, socketTimeout: timeoutMs },
    // Many other servers refuse the SDK's newer checksums, and the signature already covers the body.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    ...(endpoint
      ? { endpoint, forcePathStyle: true, credentials: credentials ? { ...credentials } : credentialsIn(env) }
      : { followRegionRedirects: true, credentials }),
  });
  return { client, bucket };
}

/** The SDK's default chain ends at a cloud's metadata service, whose keys are not meant for another server. */
function credentialsIn(env: NodeJS.ProcessEnv): S3Credentials | ReturnType<typeof fromIni> {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN } = env;
  if (!accessKeyId || !secretAccessKey) {
    return fromIni({
      profile: env.AWS_PROFILE,
      filepath: env.AWS_SHARED_CREDENTIALS_FILE,
      configFilepath: env.AWS_CONFIG_FILE,
    });
  }
  return { accessKeyId, secretAccessKey, sessionToken: AWS_SESSION_TOKEN || undefined };
}

export function s3Blobs({ prefix, ...address }: S3Address & { prefix: string }): Blobs {
  const { client, bucket } = openS3(address);
  const url = address.url.replace(/\/$/, "");

  async function atKey<T>(key: string, action: (object: { Bucket: string; Key: string }) => Promise<T>): Promise<T> {
    const object = { Bucket: bucket, Key: `${prefix}/${checkKey(key)}` };
    try {
      return await action(object);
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
  const detail = firstLineOf(cause);
  if (name === "CredentialsProviderError") {
    return new UserError(`There are no credentials for ${url} (${detail}). ${CREDENTIALS_HINT}.`, { cause });
  }
  if (!status || status >= 500 || status === 408 || status === 429 || name === "RequestTimeout") {
    return new Outage("s3", `S3 at ${url}`, `${status ? `HTTP ${status}, ` : ""}${detail}`, { cause });
  }
  if (name === "NoSuchBucket") return new UserError(`The bucket ${url} does not exist. Create it first.`, { cause });
  if (status === 401 || status === 403) {
    return new UserError(
      `${url} refused the credentials (${name}). ${CREDENTIALS_HINT} to a key that may list, read, write and delete.`,
      { cause },
    );
  }
  return new UserError(`${url} answered HTTP ${status} (${name}: ${detail}). Check --s3 and AWS_REGION.`, { cause });
}
