import type { Settings } from "../schemas/settings/index.ts";
import { type Access, type Project, withProject } from "../topology/project.ts";
import { type Flags, givenSettings } from "./given.ts";
import { Terminal } from "./terminal.ts";

/** What a command that works on a project has in hand. */
export interface Invocation {
  project: Project;
  given: Partial<Settings>;
  terminal: Terminal;
  json: boolean;
}

export interface Opening {
  access: Access;
  /** What this command assumes where the user gave nothing. */
  assumed?: Partial<Settings>;
}

export async function inProject(
  flags: Flags,
  { access, assumed }: Opening,
  work: (invocation: Invocation) => Promise<void>,
): Promise<void> {
  const given = { ...assumed, ...(await givenSettings(flags)) };
  const terminal = new Terminal(given.logLevel);
  try {
    await withProject(given, access, terminal.logger, (project) =>
      work({ project, given, terminal, json: flags.json === true }),
    );
  } finally {
    terminal.showProgress("");
  }
}
