// Runs a page's scripts in the browser. The browser has no network of its own: each request that the page makes comes
// back here, and is sent under the same robots.txt, rate and address guard as any other.
import { LRUCache } from "lru-cache";
import type { Renderer, Resource, Subrequest } from "../../connectors/browser/renderer.ts";
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import type { HttpResponse } from "../../connectors/http/http.ts";
import { FetchError, type RequestSpec, userAgent } from "../../connectors/http/http.ts";
import { tooLarge } from "../../connectors/http/status.ts";
import { decodeHtml } from "../../extraction/text/decode.ts";
import type { LeaseFetcher } from "../../fetching/lease-fetcher.ts";
import type { FetchResult } from "../../fetching/outcomes.ts";
import { classifyRedirect, classifyRefusal, classifyResponse } from "../../fetching/outcomes.ts";
import { PoliteClient } from "../../fetching/polite-client.ts";
import type { Request } from "../../schemas/records/crawl.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { cleanUrl, siteOf } from "../../schemas/url.ts";
import { patternIn } from "../../schemas/url-patterns.ts";

const SCRIPT_TTL_MS = 3_600_000;
const SCRIPT_CACHE_BYTES = 64 * 1024 * 1024;

/** Request headers that are the browser's own, or gleaner's to set. The rest, such as a script's API key, are sent. */
const UNSENT = /^(user-agent|accept-encoding|cookie|host|connection|content-length|sec-.*|if-.*|range)$/;
const RETURNED = /^(content-type|access-control-.*|link|x-.*)$/;

/** The site failed to serve a part of its own page, so the whole page is retried. */
class SubresourceFailed extends Error {
  readonly result: FetchResult;

  constructor(result: FetchResult) {
    super(result.detail ?? "");
    this.result = result;
  }
}

/** The page's lease expired, or its tab closed, before the request was due. */
class NotSent extends Error {}

/** The response with the document that its scripts make of it, or what happened instead. */
type Render = (lease: Request, response: HttpResponse, signal: AbortSignal) => Promise<HttpResponse | FetchResult>;

export function createRender(renderer: Renderer, fetcher: LeaseFetcher, settings: () => Settings): Render {
  const client = new PoliteClient();
  const scripts = new LRUCache<string, Resource>({ maxSize: SCRIPT_CACHE_BYTES, ttl: SCRIPT_TTL_MS });

  async function render(lease: Request, response: HttpResponse, signal: AbortSignal): ReturnType<Render> {
    const { contact, recipes } = settings();
    try {
      const page = await renderer.render({
        url: lease.url,
        html: decodeHtml(response.body, response.headers["content-type"]),
        userAgent: userAgent(contact),
        waitFor: recipes[lease.site]?.wait,
        fetch: (subrequest, closed) => fetchSubresource(lease, subrequest, closed),
        signal,
      });
      if ("location" in page) return classifyRedirect(lease, { ...response, headers: { location: page.location } });
      const body = Buffer.from(page.html);
      if (body.length > MAX_PAGE_BYTES) throw tooLarge(MAX_PAGE_BYTES, "once rendered");
      const headers = { ...response.headers, "content-type": "text/html; charset=utf-8" };
      return { ...response, headers, body, received: { bytes: body, encoding: null } };
    } catch (error) {
      if (error instanceof SubresourceFailed) return error.result;
      throw error;
    }
  }

  /** Null for a request that is refused or fails. The page goes on without it. */
  async function fetchSubresource(
    lease: Request,
    subrequest: Subrequest,
    signal: AbortSignal,
  ): Promise<Resource | null> {
    const key = `${lease.site} ${subrequest.url}`;
    const cached = scripts.get(key);
    if (cached || !cleanUrl(subrequest.url)) return cached ?? null;
    try {
      const { status, headers, body } = await client.get(subrequest.url, {
        site: lease.site,
        specFor: (url) => specFor(url, subrequest),
        send: (url, spec, delayMs) => send({ ...lease, url, gapMs: Math.max(lease.gapMs, delayMs) }, spec, signal),
      });
      const returned = Object.entries(headers).filter(([name]) => RETURNED.test(name));
      const resource = { status, headers: Object.fromEntries(returned), body };
      if (subrequest.isScript && status === 200) scripts.set(key, resource, { size: body.length + 500 });
      return resource;
    } catch (error) {
      if (error instanceof FetchError || error instanceof NotSent) return null;
      throw error;
    }
  }

  /** The page's headers do not follow a redirect to another site. */
  function specFor(url: string, subrequest: Subrequest): RequestSpec {
    if (patternIn(settings().exclude, url)) throw new FetchError({ reason: "excluded", detail: url });
    const sent = siteOf(url) === siteOf(subrequest.url) ? Object.entries(subrequest.headers) : [];
    const headers = Object.fromEntries(sent.filter(([name]) => !UNSENT.test(name)));
    return { accept: "*/*", maxBytes: MAX_PAGE_BYTES, headers };
  }

  async function send(request: Request, spec: RequestSpec, signal: AbortSignal): Promise<HttpResponse> {
    const reply = await fetcher.getSubresource(request, spec, signal);
    if (!reply) throw new NotSent();
    if (siteOf(request.url) === request.site) {
      const part = { ...request, version: null, revisit: false };
      const result = reply instanceof FetchError ? classifyRefusal(part, reply) : classifyResponse(part, reply);
      if (result?.result === "retry" || result?.result === "failed") throw new SubresourceFailed(result);
    }
    if (reply instanceof FetchError) throw reply;
    return reply;
  }

  return render;
}
