import { serverProject } from "../support/gleaner.ts";
import { promises } from "./promises.ts";

// Fewer kills, because each leaves a member whose session has to run out.
promises(serverProject, { kills: 3 });
