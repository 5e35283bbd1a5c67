import { openCatalog } from "../../dataset/catalog/catalog.ts";
import type { ImageRow } from "../../dataset/rows/images.ts";
import type { PostRow } from "../../dataset/rows/posts.ts";
import { readQuery, searchImages, searchPosts } from "../../dataset/search/search.ts";
import { excerpt, termsOf } from "../../dataset/search/words.ts";
import { inProject } from "../context.ts";
import type { Flags } from "../input/settings.ts";
import { printable } from "../output/terminal.ts";

/** Here `--images` says what to find, and is not the crawl's setting of that name. */
export function search(text: string, { images, ...flags }: Flags): Promise<void> {
  const query = readQuery(text, flags);
  return inProject(flags, { access: "read" }, async ({ project, overrides, json }) => {
    const catalog = await openCatalog(project, overrides);
    const { results, notes } = await (images ? searchImages : searchPosts)(project, catalog, query);
    for (const note of notes) project.logger.info(note);
    if (json) return console.log(JSON.stringify(results, null, 2));
    const entries = results.map((row, at) => {
      const lines = "sha256" in row ? imageLines(row) : postLines(row, text);
      return `${at + 1}. ${lines.filter(Boolean).map(printable).join("\n   ")}`;
    });
    console.log(entries.join("\n\n") || "Nothing was found.");
  });
}

function postLines({ title, url, author, date, text }: PostRow, sought: string): string[] {
  const heading = [title ?? "(no title)", author, date?.slice(0, 10)];
  return [heading.filter(Boolean).join(" · "), url, excerpt(text, termsOf(sought))];
}

function imageLines({ url, width, height, alt, pageUrl }: ImageRow): string[] {
  return [url, [`${width}×${height}`, alt].filter(Boolean).join(" · "), pageUrl ? `on ${pageUrl}` : ""];
}
