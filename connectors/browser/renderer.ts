/** The time limit for rendering one page, including the crawl delays of its requests. */
export const MAX_RENDER_MS = 60_000;

export interface Resource {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

export interface Subrequest {
  url: string;
  headers: Record<string, string>;
  isScript: boolean;
}

export interface RenderJob {
  url: string;
  /** The document, which has been fetched already. */
  html: string;
  userAgent: string;
  /** A selector that matches once the page is complete. */
  waitFor: string | undefined;
  /** Serves the page's requests. Null fails the one request, and an error ends the render with that error. */
  fetch(request: Subrequest, signal: AbortSignal): Promise<Resource | null>;
  signal: AbortSignal;
}

/** The document after its scripts ran, or the URL that they navigated to. */
export type Rendered = { html: string } | { location: string };

export interface Renderer {
  /** Starts the browser if need be. False, after one warning, when none can be started. */
  isAvailable(): Promise<boolean>;
  /** Throws a `FetchError` when the browser fails on the page. */
  render(job: RenderJob): Promise<Rendered>;
  close(): Promise<void>;
}
