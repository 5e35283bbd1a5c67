import { forget as erase, type Forgotten } from "../../operations/forget/forget.ts";
import { readErasureRequest } from "../../operations/forget/request.ts";
import { usesKafka } from "../../project/open.ts";
import { UserError } from "../../schemas/errors.ts";
import { counted } from "../../schemas/wording.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { printable } from "../output/terminal.ts";

export function forget(flags: Flags): Promise<void> {
  const listed = (name: string): string[] => (flags[name] as string[] | undefined) ?? [];
  const request = readErasureRequest({ urls: listed("url"), sites: listed("site"), authors: listed("author") });
  const dryRun = flags.dryRun === true;
  return inProject(flags, { access: dryRun ? "read" : "write" }, async (context) => {
    const { topics, logger } = context.project;
    if (Object.values(request).flat().length + topics.erasures.marks.size === 0) {
      throw new UserError("There is nothing to forget. Give --url, --site or --author.");
    }
    if (!dryRun && usesKafka(context.project)) {
      logger.info("This waits for Kafka's log cleaner, which by default looks for work every 15 seconds.");
    }
    const forgotten = await erase(context, request, dryRun);
    console.log(context.json ? JSON.stringify(forgotten, null, 2) : linesOf(forgotten, dryRun).join("\n"));
  });
}

function linesOf({ pages, posts, images, stillHeldBy, sameThread }: Forgotten, dryRun: boolean): string[] {
  const list = (heading: string, urls: string[]): string[] =>
    urls.length > 0
      ? [`${heading} To erase one, run: gleaner forget --url URL`, ...urls.map((url) => `  ${printable(url)}`)]
      : [];
  const amounts = `${counted(pages, "page")}, ${counted(posts, "post")} and ${counted(images, "image")}`;
  const nothing = `Nothing stored matches.${dryRun ? "" : " Whatever matches from now on is left out."}`;
  return [
    pages + posts + images === 0 ? nothing : `${dryRun ? "Would erase" : "Erased"} ${amounts}.`,
    ...list("These stored pages still hold the author's posts or name.", stillHeldBy),
    ...list("These stored pages are of the same thread.", sameThread),
  ];
}
