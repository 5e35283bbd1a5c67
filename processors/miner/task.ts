import type { Page } from "../../schemas/records/pages.ts";
import { decodeHtml, decompress } from "./decode.ts";
import { type MiningSettings, minePage, type Reading } from "./mine.ts";
import { type Circumstances, type Surveyed, surveyed } from "./survey/survey.ts";

export type MineResult = Surveyed;

/** What crosses to a worker thread. */
export interface MineTask extends Circumstances {
  url: string;
  fetchedAt: number;
  compression: Page["compression"];
  body: Uint8Array;
  settings: MiningSettings;
}

/** All the CPU work on one stored page. */
export async function mineStored(task: MineTask): Promise<MineResult> {
  const { url, fetchedAt, headers, compression, body, settings } = task;
  const html = decodeHtml(decompress(body, compression), headers["content-type"]);
  let reading: Reading | undefined;
  const mined = await minePage({ url, html, fetchedAt }, settings, [], (read) => {
    reading = read;
  });
  return surveyed(mined, reading, task);
}
