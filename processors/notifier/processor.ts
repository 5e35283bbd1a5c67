import { type Notice, postNotice } from "../../connectors/webhook.ts";
import type { Processor } from "../../runtime/processor.ts";
import type { SiteEnding } from "../../schemas/records/crawl.ts";
import type { DeadLetter } from "../../schemas/records/rejections.ts";
import type { Services } from "../implement.ts";
import { implement } from "../implement.ts";

const NAMED_IN_TEXT = 5;

/** Tells the webhook of sites that have ended and of dead letters, a batch to a notice. */
export const NOTIFIER = implement({
  create(services): Processor<"site-endings" | "dead-letters", never> {
    return {
      concurrency: 1,
      batch: { size: 200, waitMs: 500 },
      async process(deliveries) {
        const endings = deliveries.flatMap(({ topic, value }) => (topic === "site-endings" ? value : []));
        const letters = deliveries.flatMap(({ topic, value }) => (topic === "dead-letters" ? value : []));
        const [blocked, finished] = [endings.filter(({ reason }) => reason), endings.filter(({ reason }) => !reason)];
        if (finished.length > 0) await notify(services, ofSites("sites-finished", finished));
        if (blocked.length > 0) await notify(services, ofSites("sites-blocked", blocked));
        if (letters.length > 0) await notify(services, ofLetters(letters));
        return {};
      },
    };
  },
});

/** A notice that fails is dropped, because a chat server must not hold up a crawl. The topics keep the facts. */
export async function notify({ settings, count, warn }: Services, notice: Notice): Promise<void> {
  const { webhook, prefix } = settings();
  if (!webhook) return;
  const failure = await postNotice(webhook, { ...notice, project: prefix, text: `${prefix}: ${notice.text}` });
  count("notice", failure ? "dropped" : "sent");
  if (failure) warn(`The webhook did not take the notice ${notice.event} (${failure}). Check GLEANER_WEBHOOK.`);
}

function ofSites(event: string, endings: SiteEnding[]): Notice & { sites: object[] } {
  const named = endings
    .slice(0, NAMED_IN_TEXT)
    .map(({ site, state, reason, posts }) => `${site} is ${state} (${reason ?? `posts: ${posts}`})`);
  const more = endings.length > NAMED_IN_TEXT ? `, and ${endings.length - NAMED_IN_TEXT} more` : "";
  return { event, text: named.join(", ") + more, sites: endings.map((each) => ({ ...each, at: new Date(each.at) })) };
}

function ofLetters(letters: DeadLetter[]): Notice & { letters: object[] } {
  const processors = [...new Set(letters.map(({ processor }) => processor))].join(", ");
  return {
    event: "dead-letters",
    text: `new dead letters from ${processors}: ${letters.length}. List them with: gleaner dead-letters`,
    letters: letters.map(({ processor, subject, error }) => ({ processor, url: subject?.url ?? null, error })),
  };
}
