import type { Page } from "../../schemas/records/pages.ts";
import { decodeHtml, decompress } from "./decode.ts";
import { type MineResult, type MiningSettings, minePage } from "./mine.ts";

export type { MineResult };

/** What crosses to a worker thread. */
export interface MineTask {
  url: string;
  fetchedAt: number;
  headers: Page["headers"];
  compression: Page["compression"];
  body: Uint8Array;
  settings: MiningSettings;
}

/** All the CPU work on one stored page. */
export async function mineStored({
  url,
  fetchedAt,
  headers,
  compression,
  body,
  settings,
}: MineTask): Promise<MineResult> {
  const html = decodeHtml(decompress(body, compression), headers["content-type"]);
  return minePage({ url, html, fetchedAt }, settings);
}
