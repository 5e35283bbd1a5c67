import type { Renderer } from "../../connectors/browser/renderer.ts";
import { tooLarge } from "../../connectors/http/faults.ts";
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import type { Answer } from "../../connectors/http/http.ts";
import { userAgent } from "../../connectors/http/user-agent.ts";
import type { Finding } from "../../runtime/visitor/accounts.ts";
import { judgeRedirect } from "../../runtime/visitor/findings.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { type Subrequests, Unserved } from "./subrequests.ts";

export interface RenderNeeds {
  renderer: Renderer;
  subrequests: Subrequests;
  settings(): Settings;
  /** A page's bytes as text, the way the miner reads them. */
  decode(body: Buffer, contentType: string | undefined): string;
}

/** The answer with the document that its scripts make of it, or what happened instead. */
export async function rendered(
  { renderer, subrequests, settings, decode }: RenderNeeds,
  request: Request,
  answer: Answer,
  signal: AbortSignal,
): Promise<Answer | Finding> {
  const { contact, recipes } = settings();
  try {
    const page = await renderer.render({
      url: request.url,
      html: decode(answer.body, answer.headers["content-type"]),
      userAgent: userAgent(contact),
      waitFor: recipes[request.site]?.wait,
      fetch: (asked, over) => subrequests.fetch(request, asked, over),
      signal,
    });
    if ("location" in page) return judgeRedirect(request, { ...answer, headers: { location: page.location } });
    const body = Buffer.from(page.html);
    if (body.length > MAX_PAGE_BYTES) throw tooLarge(MAX_PAGE_BYTES, "once rendered");
    const headers = { ...answer.headers, "content-type": "text/html; charset=utf-8" };
    return { ...answer, headers, body, received: { bytes: body, encoding: null } };
  } catch (error) {
    if (error instanceof Unserved) return error.finding;
    throw error;
  }
}
