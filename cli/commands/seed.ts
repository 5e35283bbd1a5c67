import { addSeeds } from "../../operations/control.ts";
import { storeSettings } from "../../project/settings.ts";
import { UserError } from "../../schemas/errors.ts";
import { counted } from "../../schemas/wording.ts";
import { inProject } from "../context.ts";
import { noteSeeds, readSeeds } from "../input/seeds.ts";
import type { Flags } from "../input/settings.ts";

export async function seed(urls: string[], flags: Flags): Promise<void> {
  const seeds = readSeeds(urls, (flags.seeds as string[] | undefined) ?? []);
  if (seeds.good.length === 0)
    throw new UserError("There is nothing to seed. Give a URL, or a file of them with --seeds.");
  await inProject(flags, { access: "create" }, async (context) => {
    const { project, overrides } = context;
    await storeSettings(project, overrides);
    await noteSeeds(context, seeds);
    await addSeeds(project, seeds.good);
    console.log(`Added ${counted(seeds.good.length, "seed")} to ${project.topics.name("seeds")}.`);
  });
}
