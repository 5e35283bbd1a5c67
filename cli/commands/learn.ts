import { stringify } from "yaml";
import { learnRecipe } from "../../extraction/learn-recipe.ts";
import { samplePages, withSiteClient } from "../../operations/sample-site.ts";
import { UserError } from "../../schemas/errors.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { siteOf } from "../../schemas/url.ts";
import { counted } from "../../schemas/wording.ts";
import { type Flags, loadSettings } from "../input/settings.ts";
import { Terminal } from "../output/terminal.ts";

export async function learn(url: string, flags: Flags): Promise<void> {
  const settings = { ...DEFAULT_SETTINGS, ...(await loadSettings(flags)) };
  const { logger } = new Terminal(settings.logLevel);
  const { pages, fetched } = await withSiteClient(url, settings, logger, (client) =>
    samplePages(client, (message) => logger.warn(message)),
  );
  const learned = learnRecipe(pages);
  if (!learned) {
    throw new UserError(
      `No selector for posts was found in ${counted(fetched, "page")} from ${url}. Start from the URL of a thread with several replies.`,
    );
  }
  console.log(`# These selectors find ${learned.found} of the ${counted(learned.posts, "post")} on:`);
  for (const page of pages) console.log(`#   ${page.url}`);
  process.stdout.write(stringify({ recipes: { [siteOf(pages[0]?.url ?? url)]: learned.recipe } }, { lineWidth: 0 }));
}
