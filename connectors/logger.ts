import pino from "pino";
import type { Settings } from "../schemas/settings/index.ts";

export type Logger = Pick<pino.Logger, "debug" | "info" | "warn" | "error">;

/** For work whose caller does the reporting, so that nothing is logged twice. */
export const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };

export function createLogger(level: Settings["logLevel"], write: (line: string) => void): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write },
  );
}
