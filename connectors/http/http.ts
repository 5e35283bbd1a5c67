import manifest from "../../package.json" with { type: "json" };
import type { Reason, Refusal } from "../../schemas/reasons.ts";

/** Header names are lower-case. Repeats are joined with commas, or with line breaks if they are independent. */
export interface ResponseHead {
  status: number;
  headers: Record<string, string>;
  fetchedAt: number;
}

export type Encoding = "gzip" | "br" | "deflate";

export interface Content {
  /** Decompressed. */
  body: Buffer;
  /** One standard decoder turns `bytes` into `body`. Where `encoding` is null they are the same. */
  received: { bytes: Buffer; encoding: Encoding | null };
}

/** The body is read in full for a 2xx status. Otherwise at most its start is read, to detect a bot check. */
export interface HttpResponse extends ResponseHead, Content {
  /** The request carried the user's cookies or headers. */
  signedIn: boolean;
}

export interface RequestSpec {
  accept: string;
  headers?: Record<string, string>;
  /** Limits the body both as sent and as decompressed. */
  maxBytes: number;
  /** Takes the first `maxBytes` of a longer body instead of refusing it. */
  truncate?: boolean;
  /** Sees the head of a 2xx response, and may refuse it before the body is read. */
  check?(head: ResponseHead): Refusal | null;
}

export interface GetOptions extends RequestSpec {
  /** From the DNS lookup to the last byte. */
  timeoutMs: number;
  allowPrivate: boolean;
  /** The site in whose crawl the request is made. Without one, no credentials are sent. */
  site?: string;
  signal?: AbortSignal;
  /** Called once there is a connection, as the request is written to it. */
  onSent?(): void;
}

export interface Http {
  /** One GET of a clean URL, with no redirect followed. Throws a `FetchError`, or the reason of the aborted signal. */
  get(url: string, options: GetOptions): Promise<HttpResponse>;
  close(): Promise<void>;
}

/** A request gave no usable response. */
export class FetchError extends Error implements Refusal {
  readonly reason: Reason;
  readonly detail: string;
  /** The address that could not be reached, where it is known. */
  readonly address: string | undefined;

  constructor({ reason, detail }: Refusal, address?: string) {
    super(detail);
    this.reason = reason;
    this.detail = detail;
    this.address = address;
  }
}

export function userAgent(contact: string | null): string {
  return `gleaner/${manifest.version}${contact ? ` (+${contact})` : ""}`;
}
