import { ANY_SITE, type Erasures, personKey } from "../../schemas/erasures.ts";
import { UserError } from "../../schemas/errors.ts";
import { checkSeed, plainSeed, withoutCredentials } from "../../schemas/seed.ts";
import { originOf, siteOf } from "../../schemas/url.ts";

/** What to forget. Beside `authors`, `sites` only says where they are to be erased. */
export interface ErasureRequest {
  urls: string[];
  sites: string[];
  authors: string[];
}

/** An erasure cannot be undone, so whatever could mean two things is refused. */
export function readErasureRequest({ urls, sites, authors }: ErasureRequest): ErasureRequest {
  if (authors.length > 0 && urls.length > 0) {
    throw new UserError("--author and --url erase different things. Give them in two commands.");
  }
  if (authors.some((author) => !personKey(author)))
    throw new UserError("--author is empty. Give a name or a profile's URL.");
  return {
    authors,
    urls: urls.map((given) => addressOf("--url", given, given)),
    sites: sites.map((given) => {
      const url = addressOf("--site", given, given.includes("://") ? given : `http://${given}`);
      if (url === `${originOf(url)}/`) return siteOf(url);
      throw new UserError(
        `--site takes a whole site, and ${url} is one page. Give --site ${siteOf(url)}, or use --url.`,
      );
    }),
  };
}

function addressOf(flag: string, given: string, url: string): string {
  const seed = checkSeed(plainSeed(url));
  if ("problem" in seed)
    throw new UserError(`${flag} is ${JSON.stringify(withoutCredentials(given))}: ${seed.problem}`);
  return seed.url;
}

export function marksOf({ urls, sites, authors }: ErasureRequest, erasures: Erasures): string[] {
  if (authors.length === 0) {
    return [...urls.map((url) => erasures.urlMark(url)), ...sites.map((site) => erasures.siteMark(site))];
  }
  const scopes = sites.length > 0 ? sites : [ANY_SITE];
  return scopes.flatMap((site) => authors.map((author) => erasures.authorMark(site, author)));
}
