import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, UserError } from "../../schemas/errors.ts";
import type { State } from "./state.ts";

/** What all stacks on a machine share. */
export interface Machine {
  /** Where the programs are installed. */
  cache: string;
  env: NodeJS.ProcessEnv;
  log(message: string): void;
}

export interface Command {
  program: string;
  /** The server's signature follows these. */
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** One kind of local server. `home` is its own folder in the stack, with its data, log and pid file. */
export interface Server {
  title: string;
  ports(state: State): number[];
  /** The last arguments of its command, which identify its process. */
  signature(home: string): string[];
  /** What the user must install first, a sentence each. */
  missing(machine: Machine): Promise<string[]>;
  /** Installs the program and initialises the data, unless already done. */
  prepare(home: string, state: State, machine: Machine): Promise<Command>;
  isReady(home: string, state: State): Promise<boolean>;
}

const STOP_MS = 30_000;

const pidFile = (home: string): string => join(home, "server.pid");
export const logFile = (home: string): string => join(home, "server.log");

/** Empty if the file is missing. A process's files can vanish at any moment. */
export function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return "";
    throw error;
  }
}

function commandLineOf(pid: number): string {
  // Small Linux images have no ps.
  if (process.platform === "linux") return textOf(`/proc/${pid}/cmdline`).replaceAll("\0", " ");
  return spawnSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" }).stdout ?? "";
}

/** The server's pid, if it runs. Pids are reused, so the process's command line must match too. */
export function runningPid(server: Server, home: string): number | null {
  const pid = Number(textOf(pidFile(home)));
  if (!Number.isInteger(pid) || pid <= 1) return null;
  const signature = ` ${server.signature(home).join(" ")}`;
  return commandLineOf(pid).trimEnd().endsWith(signature) ? pid : null;
}

/** Starts the server in a session of its own, so that it outlives this command. Returns a liveness check. */
export async function launch(server: Server, home: string, command: Command): Promise<() => boolean> {
  const { program, args, cwd, env } = command;
  if (existsSync(logFile(home))) renameSync(logFile(home), join(home, "previous.log"));
  const log = openSync(logFile(home), "a");
  const child = spawn(program, [...args, ...server.signature(home)], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  if (child.pid) writeFileSync(pidFile(home), `${child.pid}\n`);
  await once(child, "spawn");
  child.unref();
  return () => child.exitCode === null && child.signalCode === null;
}

/** Signals the server, and kills it if it does not exit in time. Returns whether it was running. */
export async function stop(server: Server, home: string, signal: NodeJS.Signals): Promise<boolean> {
  const wasRunning = runningPid(server, home) !== null;
  for (const each of [signal, "SIGKILL"]) {
    const pid = runningPid(server, home);
    try {
      if (pid) process.kill(pid, each);
    } catch (error) {
      if (codeOf(error) === "EPERM") throw new UserError(`${server.title} (pid ${pid}) belongs to another user`);
      if (codeOf(error) !== "ESRCH") throw error;
    }
    if (await waitFor(() => runningPid(server, home) === null, STOP_MS)) {
      rmSync(pidFile(home), { force: true });
      return wasRunning;
    }
  }
  throw new UserError(`${server.title} does not stop. Its pid is in ${pidFile(home)}`);
}

/** Polls until the result is truthy or the time is up, and returns the last result. */
export async function waitFor<T>(poll: () => T | Promise<T>, timeoutMs: number): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const result = await poll();
    if (result || performance.now() > deadline) return result;
    await sleep(100);
  }
}
