/** The most that one page may take in the browser, with the waits that its requests owe to the host's pace. */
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
  /** A selector that shows when the page is complete. */
  waitFor: string | undefined;
  /** Answers the page's requests. Null fails the one request, and an error ends the render with that error. */
  fetch(asked: Subrequest, signal: AbortSignal): Promise<Resource | null>;
  signal: AbortSignal;
}

/** The document as the scripts left it, or where they went instead. */
export type Rendered = { html: string } | { location: string };

export interface Renderer {
  /** Starts the browser if need be. False, after one warning, when none can be had. */
  isAvailable(): Promise<boolean>;
  /** Throws an `HttpFault` when the browser fails on the page. */
  render(job: RenderJob): Promise<Rendered>;
  close(): Promise<void>;
}
