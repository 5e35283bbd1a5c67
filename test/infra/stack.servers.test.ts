import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { s3Blobs } from "../../connectors/blobs/s3.ts";
import { cacheFolder } from "../../connectors/files.ts";
import { readStack, startStack, stopStack } from "../../infra/stack/stack.ts";
import { Outage } from "../../schemas/errors.ts";
import { scratch } from "../support/scratch.ts";
import { startSite } from "../support/site.ts";

function ownStack() {
  const folder = join(scratch(), "a folder");
  onTestFinished(async () => void (await stopStack(folder, { signal: "SIGKILL" })));
  const start = (more = {}) => startStack({ folder, cache: cacheFolder(process.env), log() {}, ...more });
  const pidOf = (name) => Number(readFileSync(join(folder, name, "server.pid"), "utf8"));
  return { folder, start, pidOf };
}

async function withAdmin({ kafka }, act) {
  const admin = new kafkajs.Kafka({ brokers: [kafka], logLevel: 0, retry: { retries: 0 } }).admin();
  await admin.connect();
  return act(admin).finally(() => admin.disconnect());
}

/** The local addresses of a process's TCP and UDP sockets, in the kernel's hex. */
function boundAddresses(pid) {
  const held = readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return "closed meanwhile";
    }
  });
  return readdirSync("/proc/net")
    .filter((table) => /^(tcp|udp)6?$/.test(table))
    .flatMap((table) => readFileSync(`/proc/net/${table}`, "utf8").split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => held.includes(`socket:[${columns[9]}]`))
    .map((columns) => columns[1].split(":")[0]);
}

test("a stack starts once, stays on loopback, and keeps its ports and data across a stop", async () => {
  const { folder, start, pidOf } = ownStack();
  const [stack, same] = await Promise.all([start(), start()]);
  expect([same, readStack(folder)]).toEqual([stack, stack]);
  expect(statSync(join(folder, "stack.json")).mode & 0o777).toBe(0o600);

  const pids = ["kafka", "s3"].map(pidOf);
  await start();
  expect(["kafka", "s3"].map(pidOf)).toEqual(pids);
  for (const pid of process.platform === "linux" ? pids : []) {
    expect(boundAddresses(pid).join(" ")).toMatch(/^((0100007F|0{24}01000000) ?)+$/);
  }

  const blobs = s3Blobs({ url: stack.s3, prefix: "kept", credentials: stack.s3Credentials });
  onTestFinished(blobs.close);
  await blobs.put("a", Buffer.from("a"));
  await withAdmin(stack, async (admin) => {
    await admin.createTopics({ topics: [{ topic: "kept" }], waitForLeaders: false });
    await expect(admin.fetchTopicOffsets("never-made")).rejects.toThrow();
  });

  expect(await stopStack(folder)).toEqual(["kafka", "s3"]);
  expect(await stopStack(folder)).toEqual([]);
  await expect(blobs.get("a")).rejects.toThrow(Outage);

  expect(await start()).toEqual(stack);
  expect((await blobs.get("a")).toString()).toBe("a");
  expect(await withAdmin(stack, (admin) => admin.listTopics())).toEqual(["kept"]);

  const s3Pid = pidOf("s3");
  expect(await stopStack(folder, { only: ["kafka"], signal: "SIGKILL" })).toEqual(["kafka"]);
  await start();
  expect(await withAdmin(stack, (admin) => admin.listTopics())).toEqual(["kept"]);
  expect(pidOf("s3")).toBe(s3Pid);
});

test("a port that another program took meanwhile is named", async () => {
  const { folder, start } = ownStack();
  const { port } = new URL((await start({ only: ["s3"] })).s3);
  await stopStack(folder);
  const squatter = await startSite({}, { port: Number(port) });
  await expect(start({ only: ["s3"] })).rejects.toThrow(`127.0.0.1:${port}, which another program is using`);
  expect(squatter.log).toEqual([]);
  expect(readStack(folder)).not.toBeNull();
});
