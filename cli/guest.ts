import { httpFor } from "../connectors/http/client.ts";
import type { Logger } from "../connectors/logger.ts";
import { Guest } from "../processors/miner/guest.ts";
import type { Settings } from "../schemas/settings/index.ts";

/** Lends `work` a guest of one site, with the user's cookies, headers and proxy. */
export async function asGuest<T>(
  url: string,
  settings: Settings,
  logger: Logger,
  work: (guest: Guest) => Promise<T>,
): Promise<T> {
  const warn = (message: string): void => logger.warn(message);
  const http = await httpFor(() => settings, warn);
  try {
    return await work(new Guest(http, url, settings));
  } finally {
    await http.close();
  }
}
