import { messageOf, Outage } from "../../schemas/errors.ts";

/** A `warning` leaves a crawl able to run. */
export interface CheckResult {
  state: "ok" | "warning" | "failed";
  /** Unless all is well, it says how to mend that. */
  detail: string;
}

export const ok = (detail: string): CheckResult => ({ state: "ok", detail });
export const warning = (detail: string): CheckResult => ({ state: "warning", detail });

/** Runs one check. Errors for users carry their own advice, and `whenAway` is that for a service that is not there. */
export async function check(
  name: string,
  look: () => Promise<CheckResult>,
  whenAway = "",
): Promise<CheckResult & { name: string }> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    const advice = error instanceof Outage || (error instanceof Error && error.cause instanceof Outage) ? whenAway : "";
    const said = messageOf(error instanceof Error && error.cause instanceof Outage ? error.cause : error);
    return { name, state: "failed", detail: advice ? `${said.replace(/\.$/, "")}. ${advice}` : said };
  }
}
