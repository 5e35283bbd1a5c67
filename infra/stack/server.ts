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
  /** The last arguments of its command, which tell its process from any other. */
  signature(home: string): string[];
  /** What the user must install first, a sentence each. */
  missing(machine: Machine): Promise<string[]>;
  /** Installs the program and sets up the data where that is still to do. */
  prepare(home: string, state: State, machine: Machine): Promise<Command>;
  isReady(home: string, state: State): Promise<boolean>;
}
