import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { QdrantClient } from "@qdrant/js-client-rest";
import { afterAll, onTestFinished } from "vitest";
import { COLLECTIONS } from "../../schemas/records/vectors.ts";
import { pythonWith } from "../support/tools.ts";

export const QDRANT_KIND = process.env.QDRANT_URL ? "a Qdrant server" : "Qdrant's Python package";

/** Call it at the top of a file. What it returns gives a test the server, and a prefix that is cleared afterwards. */
export function useQdrant() {
  let adapter = null;
  let starting = null;
  afterAll(() => void adapter?.stdin.end());

  async function start() {
    const env = { ...process.env, ...pythonWith("qdrant") };
    const script = fileURLToPath(new URL("qdrant_adapter.py", import.meta.url));
    adapter = spawn("python3", [script], { env, stdio: ["pipe", "pipe", "inherit"] });
    const died = once(adapter, "exit").then(() => Promise.reject(new Error("The Qdrant adapter ended")));
    const [port] = await Promise.race([once(adapter.stdout, "data"), died]);
    return `http://127.0.0.1:${Number(port)}`;
  }

  return async () => {
    starting ??= process.env.QDRANT_URL || start();
    const [url, apiKey, prefix] = [await starting, process.env.QDRANT_API_KEY, `test-${randomUUID()}`];
    const client = new QdrantClient({ url, apiKey, checkCompatibility: false });
    onTestFinished(async () => {
      for (const collection of COLLECTIONS) await client.deleteCollection(`${prefix}-${collection}`);
    });
    return { url, apiKey, prefix, client };
  };
}
