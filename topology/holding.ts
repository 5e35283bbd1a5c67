import type { Logger } from "../connectors/logger.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { type Access, type Project, withProject } from "./project.ts";

export interface HeldProject {
  project: Project;
  close(): Promise<void>;
}

/** For a caller whose work does not fit in one call of `withProject`, such as an iterator. */
export function holdProject(given: Partial<Settings>, access: Access, logger: Logger): Promise<HeldProject> {
  return new Promise((opened, failed) => {
    const closed: Promise<void> = withProject(given, access, logger, (project) => {
      return new Promise<void>((release) => {
        const close = (): Promise<void> => {
          release();
          return closed;
        };
        opened({ project, close });
      });
    });
    closed.catch(failed);
  });
}
