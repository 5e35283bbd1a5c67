import { UserError } from "../../schemas/errors.ts";
import { cleanUrl, siteOf } from "../../schemas/url.ts";
import { createHttp } from "./client.ts";
import { statusRefusal } from "./faults.ts";
import { HTML, untypedRefusal } from "./html.ts";
import { type Answer, HttpFault } from "./http.ts";
import { isRedirect, redirectTarget } from "./redirects.ts";

const MAX_REDIRECTS = 10;

/**
 * Gets one page that the user named, outside any crawl, and says where its redirects ended. Only the named site may
 * have a private address.
 */
export async function getPage(given: string, timeoutMs: number): Promise<Answer & { url: string }> {
  const start = cleanUrl(given);
  if (!start) throw new UserError(`${given} is not an http or https URL`);
  const http = createHttp();
  try {
    for (let url = start, redirectsLeft = MAX_REDIRECTS; ; redirectsLeft--) {
      const answer = await http.get(url, { ...HTML, timeoutMs, allowPrivate: siteOf(url) === siteOf(start) });
      const next = isRedirect(answer.status)
        ? redirectTarget(url, answer, redirectsLeft)
        : (statusRefusal(answer.status) ?? untypedRefusal(answer));
      if (!next) return { ...answer, url };
      if (typeof next !== "string") throw new HttpFault(next);
      url = next;
    }
  } catch (error) {
    throw error instanceof HttpFault ? new UserError(`Cannot get ${given} (${error.reason}): ${error.detail}`) : error;
  } finally {
    await http.close();
  }
}
