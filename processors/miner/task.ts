import { type MiningSettings, minePage, type PageDetails } from "../../extraction/mine.ts";
import { decodeHtml, decompress } from "../../extraction/text/decode.ts";
import type { Page } from "../../schemas/records/pages.ts";
import { type FetchContext, type SignalledPage, withCrawlSignals } from "./crawl-signals/signals.ts";

export type MinedPage = SignalledPage;

/** What crosses to a worker thread. */
export interface MineTask extends FetchContext {
  url: string;
  fetchedAt: number;
  compression: Page["compression"];
  body: Uint8Array;
  settings: MiningSettings;
}

/** All the CPU work on one stored page. */
export async function mineStored(task: MineTask): Promise<MinedPage> {
  const { url, fetchedAt, headers, compression, body, settings } = task;
  const html = decodeHtml(decompress(body, compression), headers["content-type"]);
  let details: PageDetails | undefined;
  const mined = await minePage({ url, html, fetchedAt }, settings, [], (read) => {
    details = read;
  });
  return withCrawlSignals(mined, details, task);
}
