// Starts and stops a project's local Kafka and S3 servers. Each is installed once per machine and runs as a detached
// process on loopback. The stack's folder keeps their data, ports and credentials between starts.
import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { tryLock } from "../../connectors/sqlite.ts";
import { UserError } from "../../schemas/errors.ts";
import { lastLines } from "./install.ts";
import { kafka } from "./kafka.ts";
import { isFree, LOOPBACK } from "./ports.ts";
import { s3 } from "./s3.ts";
import type { Command, Machine, Server } from "./server.ts";
import { launch, logFile, runningPid, stop, textOf, waitFor } from "./server.ts";
import { createState, forgetState, readState, type Stack, type State, stackOf } from "./state.ts";

export { readStack, type Stack } from "./state.ts";

const SERVERS = { kafka, s3 };
export type ServerName = keyof typeof SERVERS;
const ALL = Object.keys(SERVERS) as ServerName[];

const READY_MS = 180_000;
/** A killed server's ports close a moment after its process has gone. */
const PORT_RELEASE_MS = 3000;
/** Long enough for another command's first download. */
const LOCK_WAIT_MS = 15 * 60_000;

export interface StackOptions extends Omit<Machine, "env"> {
  folder: string;
  only?: ServerName[];
  env?: NodeJS.ProcessEnv;
}

/** Starts the stopped servers and waits until all are ready. On failure, it stops those that it started. */
export async function startStack(options: StackOptions): Promise<Stack> {
  const { only = ALL, env = process.env, log } = options;
  if (process.platform === "win32") throw new UserError("The local servers need Linux or macOS. On Windows, use WSL.");
  const machine = { cache: resolve(options.cache), env, log };
  await mkdir(options.folder, { recursive: true });
  const folder = await realpath(options.folder);

  return withLock(folder, async () => {
    const stopped = only.filter((name) => !runningPid(SERVERS[name], join(folder, name)));
    const missing = (await Promise.all(stopped.map((name) => SERVERS[name].missing(machine)))).flat();
    if (missing.length > 0) throw new UserError(missing.join("\n"));
    const known = readState(folder);
    const state = known ?? (await createState(folder));
    const results = await Promise.allSettled(
      only.map((name) => startServer(SERVERS[name], join(folder, name), state, machine)),
    );
    const failure = results.find((result) => result.status === "rejected");
    if (!failure) return stackOf(state);
    await stopServers(folder, stopped, "SIGTERM");
    // Later commands would use these servers if the state file stayed. They hold no data yet.
    if (!known) await forgetState(folder);
    throw failure.reason;
  });
}

/** Stops the servers, keeps their data, and names those that were running. `SIGKILL` simulates a crash. */
export async function stopStack(
  folder: string,
  { only = ALL, signal = "SIGTERM" }: { only?: ServerName[]; signal?: NodeJS.Signals } = {},
): Promise<ServerName[]> {
  if (!only.some((name) => existsSync(join(folder, name)))) return [];
  const real = await realpath(folder);
  return withLock(real, () => stopServers(real, only, signal));
}

/** Lets one command at a time start or stop a folder's servers. */
async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const lock = await waitFor(() => tryLock(join(folder, "stack.lock")), LOCK_WAIT_MS);
  if (!lock) throw new UserError(`Another command is still starting or stopping the servers in ${folder}`);
  return work().finally(() => lock.close());
}

async function stopServers(folder: string, names: ServerName[], signal: NodeJS.Signals): Promise<ServerName[]> {
  const wereRunning = await Promise.all(names.map((name) => stop(SERVERS[name], join(folder, name), signal)));
  return names.filter((_, index) => wereRunning[index]);
}

async function startServer(server: Server, home: string, state: State, machine: Machine): Promise<void> {
  const isAlive = runningPid(server, home)
    ? () => runningPid(server, home) !== null
    : await launch(server, home, await prepare(server, home, state, machine));
  const inTime = await waitFor(async () => !isAlive() || (await server.isReady(home, state)), READY_MS);
  if (inTime && isAlive()) return;
  const what = inTime ? "stopped while starting" : `was not ready after ${READY_MS / 1000} s`;
  throw new UserError(`${server.title} ${what}. ${logFile(home)} ends:\n${lastLines(textOf(logFile(home)))}`);
}

async function prepare(server: Server, home: string, state: State, machine: Machine): Promise<Command> {
  for (const port of server.ports(state)) {
    if (await waitFor(() => isFree(port), PORT_RELEASE_MS)) continue;
    throw new UserError(
      `${server.title} needs ${LOOPBACK}:${port}, which another program is using. Stop that one first.`,
    );
  }
  await mkdir(home, { recursive: true, mode: 0o700 });
  const command = await server.prepare(home, state, machine);
  machine.log(`Starting ${server.title}`);
  return command;
}
