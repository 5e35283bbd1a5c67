import { embeddedProject } from "../support/gleaner.ts";
import { promises } from "./promises.ts";

promises(embeddedProject, { kills: 6 });
