import { tool } from "../support/tools.ts";
import commits from "./commits.json" with { type: "json" };

/** One release for each version of the stored formats. `path` finds a file in its built checkout. */
export const RELEASES = Object.entries(commits).map(([format, commit]) => ({
  format,
  commit,
  path: (file) => tool(`release-${commit}`, file),
}));
