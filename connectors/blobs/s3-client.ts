import { S3Client } from "@aws-sdk/client-s3";
import { fromIni } from "@aws-sdk/credential-provider-ini";
import { UserError } from "../../schemas/errors.ts";

export interface S3Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface S3Address {
  /** `s3://BUCKET` on AWS, or `http(s)://HOST/BUCKET` on any other server. */
  url: string;
  /** Without them, AWS gets the SDK's usual search, and another server only the `AWS_*` variables or a profile. */
  credentials?: S3Credentials;
  env?: NodeJS.ProcessEnv;
  /** How long the server may stay silent. */
  timeoutMs?: number;
}

export const CREDENTIALS_HINT = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";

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
    // The caller waits out an outage. The second try is for a kept connection that the server had just closed.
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

/** The SDK's own search ends at a cloud's metadata service, whose keys are not meant for another server. */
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
