import { compile } from "css-select";
import { z } from "zod";

function isSelector(text: string): boolean {
  try {
    compile(text);
    return text.trim() !== "";
  } catch {
    return false;
  }
}

const selector = z
  .string({ error: "expected a CSS selector" })
  .refine(isSelector, { error: ({ input }) => `"${input}" is not a CSS selector` });

/** Where one site keeps its posts, as CSS selectors. Parts with no selector are found automatically. */
export const Recipe = z.strictObject({
  /** The text of one post. */
  body: selector,
  /** One whole post, within which `body`, `author` and `date` are sought. */
  post: selector.optional(),
  author: selector.optional(),
  date: selector.optional(),
  /** The page's title. */
  title: selector.optional(),
  /** Parts of the body to leave out. */
  remove: selector.optional(),
});
export type Recipe = z.infer<typeof Recipe>;

/** A recipe as the config file has it. One that only says what a browser should wait for needs no other selector. */
export const SiteRecipe = Recipe.extend({ body: selector.optional(), wait: selector.optional() }).refine(
  ({ body, wait, ...rest }) => body ?? (wait && Object.keys(rest).length === 0),
  { error: "expected a body selector, for the text of one post" },
);
export type SiteRecipe = z.infer<typeof SiteRecipe>;

export function selectorsOf(recipe: SiteRecipe | undefined): Recipe | undefined {
  return recipe?.body ? { ...recipe, body: recipe.body } : undefined;
}
