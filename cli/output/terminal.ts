import { createLogUpdate } from "log-update";
import { createLogger, type Logger } from "../../connectors/logger.ts";
import type { Settings } from "../../schemas/settings/index.ts";

/** Standard error. On a terminal it shows plain messages above live progress; otherwise it gets JSON lines alone. */
export class Terminal {
  readonly logger: Logger;
  readonly isLive = process.stderr.isTTY === true && process.env.TERM !== "dumb";
  readonly #update = createLogUpdate(process.stderr, { showCursor: true });
  #progress = "";

  constructor(level: Settings["logLevel"] = "info") {
    this.logger = createLogger(level, (line) =>
      this.isLive ? this.#say(JSON.parse(line)) : process.stderr.write(line),
    );
  }

  showProgress(text: string): void {
    this.#progress = text;
    if (text) this.#update(text);
    else if (this.isLive) this.#update.clear();
  }

  #say({ level, msg, url, err }: { level: string; msg: string; url?: string; err?: { stack: string } }): void {
    this.#update.clear();
    const about = url && !msg.includes(url) ? ` (${url})` : "";
    process.stderr.write(
      `${level === "info" ? "" : `${level}: `}${printable(msg + about)}${err ? `\n${err.stack}` : ""}\n`,
    );
    this.showProgress(this.#progress);
  }
}

/** Text from a site could otherwise steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}
