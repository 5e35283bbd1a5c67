import { existsSync } from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { BucketAlreadyOwnedByYou, CreateBucketCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { openS3 } from "../../connectors/blobs/s3.ts";
import { findProgram } from "../../connectors/files.ts";
import { buildOnce, run } from "./install.ts";
import { LOOPBACK } from "./ports.ts";
import type { Machine, Server } from "./server.ts";
import { stackOf } from "./state.ts";

const PACKAGE = "minio-server>=2025.01.20";

const installedIn = ({ cache }: Machine): string => join(cache, "servers", "minio");
const installerOf = ({ env }: Machine): string | undefined => findProgram(["micromamba", "mamba", "conda"], env);

/** A conda environment cannot be moved, but the one self-contained program in it can. */
async function download(folder: string, machine: Machine): Promise<void> {
  machine.log("Downloading the MinIO S3 server from conda-forge, once for this machine");
  const environment = join(folder, "environment");
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    environment,
    "--override-channels",
    "-c",
    "conda-forge",
    PACKAGE,
  ];
  await run("download the S3 server", installerOf(machine) ?? "micromamba", args, { env: machine.env });
  await copyFile(join(environment, "bin", "minio"), join(folder, "minio"));
  await rm(environment, { recursive: true });
}

/**
 * MinIO on one folder. Of conda-forge's S3 servers, SeaweedFS opens further ports that ask for no credentials, and
 * Garage takes some 40 ms over each of a series of reads.
 */
export const s3: Server = {
  title: "S3",
  ports: ({ ports }) => [ports.s3],
  signature: (home) => ["--certs-dir", join(home, "certs"), "data"],

  async missing(machine) {
    if (existsSync(installedIn(machine)) || installerOf(machine)) return [];
    return [
      "The S3 server comes from conda-forge, and none of `micromamba`, `mamba` and `conda` was found. " +
        "Install one (`brew install micromamba`, or see https://mamba.readthedocs.io).",
    ];
  },

  async prepare(home, { ports, s3Credentials }, machine) {
    await buildOnce(installedIn(machine), (folder) => download(folder, machine));
    return {
      program: join(installedIn(machine), "minio"),
      args: ["server", "--quiet", "--address", `${LOOPBACK}:${ports.s3}`],
      cwd: home,
      // Nothing is inherited, since a stray MINIO_* variable could open a port or send events elsewhere.
      env: {
        HOME: home,
        MINIO_ROOT_USER: s3Credentials.accessKeyId,
        MINIO_ROOT_PASSWORD: s3Credentials.secretAccessKey,
        MINIO_BROWSER: "off",
        MINIO_UPDATE: "off",
        MINIO_CALLHOME_ENABLE: "off",
      },
    };
  },

  async isReady(_, state) {
    const { client, bucket } = openS3({ url: stackOf(state).s3, credentials: state.s3Credentials, timeoutMs: 5000 });
    try {
      await client.send(new CreateBucketCommand({ Bucket: bucket })).catch((error: unknown) => {
        if (!(error instanceof BucketAlreadyOwnedByYou)) throw error;
      });
      await client.send(new ListObjectsV2Command({ Bucket: bucket, MaxKeys: 1 }));
      return true;
    } catch {
      return false;
    } finally {
      client.destroy();
    }
  },
};
