import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { cacheFolder } from "../../connectors/files.ts";
import { type Stack, startStack, stopStack } from "../../infra/stack/stack.ts";

declare module "vitest" {
  interface ProvidedContext {
    servers: Stack;
    stackFolder: string;
  }
}

/**
 * Starts real Kafka and S3 for the `*.servers.test.ts` files, which find them with `inject("servers")`.
 * With GLEANER_TEST_STACK=folder, the stack in that folder is used and left running.
 */
export default async function startServers(project: TestProject) {
  const reused = process.env.GLEANER_TEST_STACK;
  const folder = reused || mkdtempSync(join(tmpdir(), "gleaner-servers-"));
  const tearDown = async () => {
    if (reused) return;
    await stopStack(folder, { signal: "SIGKILL" });
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    project.provide("stackFolder", folder);
    project.provide("servers", await startStack({ folder, cache: cacheFolder(process.env), log: console.log }));
  } catch (error) {
    await tearDown();
    throw error;
  }
  return tearDown;
}
