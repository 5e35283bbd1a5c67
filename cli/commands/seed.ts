import { UserError } from "../../schemas/errors.ts";
import { addSeeds, storeSettings } from "../../topology/steering.ts";
import type { Flags } from "../given.ts";
import { inProject } from "../invocation.ts";
import { noteSeeds, readSeeds } from "../seeds.ts";
import { counted } from "../wording.ts";

export async function seed(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  if (seeds.good.length === 0)
    throw new UserError("There is nothing to seed. Give a URL, or a file of them with --seeds.");
  await inProject(flags, { access: "create" }, async (invocation) => {
    const { project, given } = invocation;
    await storeSettings(project, given);
    await noteSeeds(invocation, seeds);
    await addSeeds(project, seeds.good);
    console.log(`Added ${counted(seeds.good.length, "seed")} to ${project.journal.name("seeds")}.`);
  });
}
