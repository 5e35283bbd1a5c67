import { type MiningSettings, minePage } from "../../extraction/mine.ts";
import { decodeHtml, decompress } from "../../extraction/text/decode.ts";
import type { Page } from "../../schemas/records/pages.ts";
import { type FetchContext, type SignalledPage, withCrawlSignals } from "./crawl-signals/signals.ts";

/** What crosses to a worker thread. */
export interface MineTask extends FetchContext {
  url: string;
  fetchedAt: number;
  compression: Page["compression"];
  body: Uint8Array;
  settings: MiningSettings;
}

/** All the CPU work on one stored page. */
export async function mineStored(task: MineTask): Promise<SignalledPage> {
  const { url, fetchedAt, headers, compression, body, settings } = task;
  const html = decodeHtml(decompress(body, compression), headers["content-type"]);
  const { details, ...mined } = await minePage({ url, html, fetchedAt }, settings);
  return withCrawlSignals(mined, details, task);
}
