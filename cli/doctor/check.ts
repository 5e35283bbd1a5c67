import { messageOf, Outage } from "../../schemas/errors.ts";

/** A `warning` leaves a crawl able to run. */
export interface CheckResult {
  state: "ok" | "warning" | "failed";
  /** Unless all is well, it says how to fix that. */
  detail: string;
}

export const ok = (detail: string): CheckResult => ({ state: "ok", detail });
export const warning = (detail: string): CheckResult => ({ state: "warning", detail });

/** Runs one check. Errors for users carry their own advice, and `outageAdvice` is added for an outage. */
export async function check(
  name: string,
  run: () => Promise<CheckResult>,
  outageAdvice = "",
): Promise<CheckResult & { name: string }> {
  try {
    return { name, ...(await run()) };
  } catch (error) {
    const advice =
      error instanceof Outage || (error instanceof Error && error.cause instanceof Outage) ? outageAdvice : "";
    const said = messageOf(error instanceof Error && error.cause instanceof Outage ? error.cause : error);
    return { name, state: "failed", detail: advice ? `${said.replace(/\.$/, "")}. ${advice}` : said };
  }
}
