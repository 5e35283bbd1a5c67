import pino from "pino";
import type { Settings } from "../schemas/settings/index.ts";

export type Logger = Pick<pino.Logger, "debug" | "info" | "warn" | "error">;

/** For work whose caller reports on it, and which would otherwise say things twice. */
export const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };

/** One JSON object a line, handed to `write`. */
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
