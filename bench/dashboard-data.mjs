// Writes the results of a large crawl straight to a project's log.
import { createLogger } from "../dist/connectors/logger.js";
import { withProject } from "../dist/project/open.js";
import { idOf, sha256 } from "../dist/schemas/ids.js";
import { crawlEvent } from "../dist/schemas/records/crawl.js";
import { plainSeed } from "../dist/schemas/seed.js";

const SITES = 200;
const POSTS_A_PAGE = 10;
const PAGES_AN_APPEND = 500;

/** The oldest pages are one site's single thread, which every other query has to get past. */
export const LONG_THREAD = { site: "long.test", threadId: idOf("long"), share: 0.02 };

let state = 1;
export function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}
const SYLLABLES = ["ka", "lo", "mi", "ren", "tu", "sa", "vor", "ni", "pe", "dun"];
/** The word of rank 1 is in nearly every post. */
export const wordOf = (rank) => [...String(rank)].map((digit) => SYLLABLES[digit]).join("");
const WORDS = Array.from({ length: 50_000 }, (_, rank) => wordOf(rank));
const prose = (words) => Array.from({ length: words }, () => WORDS[Math.floor(WORDS.length ** random())]).join(" ");

/** Each page has one image and one rejection. A tenth of the images are copies, and a twentieth show a face. */
function recordsOf(page, isLong) {
  const site = isLong ? LONG_THREAD.site : `site-${(page >> 1) % SITES}.test`;
  const [url, fetchedAt, generation] = [`https://${site}/t/${page}`, 1.7e12 + page, 0];
  const image = { site, url: `${url}.jpg`, fetchedAt, sha256: sha256(url), phash: "0".repeat(16), sketch: null };
  const posts = Array.from({ length: POSTS_A_PAGE }, (_, position) => ({
    ...{ id: idOf(url, String(position)), position, text: prose(50), contentHash: idOf(url) },
    ...{ author: wordOf(1 + ((page + position) % 5000)), date: new Date(fetchedAt).toISOString() },
    images: position === 0 ? [{ url: image.url, alt: prose(4), caption: null }] : [],
  }));
  const face = { x: 9, y: 9, width: 99, height: 99, score: 0.9, landmarks: [], yaw: 0, pitch: 0 };
  const duplicateOf = page % 10 === 9 ? sha256(`https://${site}/t/${page - 1}`) : null;
  const subject = { kind: "page", site, url: `${url}/list`, fetchedAt };
  const letter = { processor: "miner", topic: "pages", partition: 0, offset: page, error: "It failed", generation };
  const threadId = isLong ? LONG_THREAD.threadId : idOf(String(page >> 1));
  return {
    posts: [{ site, url, threadId, title: prose(6), posts, fetchedAt, generation }],
    images: [{ ...image, seeded: false, bytes: 50_000, format: "jpeg", width: 640, height: 480 }],
    verdicts: [{ ...image, duplicateOf, generation }],
    detections: duplicateOf ? [] : [{ ...image, faces: page % 20 === 0 ? [face] : [], generation }],
    rejections: [{ ...subject, reason: page % 5 ? "listing" : "not-found", detail: "", generation }],
    "dead-letters": page % 100 === 0 ? [{ ...letter, subject }] : [],
  };
}

export function writeProject(data, posts) {
  const pages = posts / POSTS_A_PAGE;
  return withProject({ data }, "create", createLogger("warn", console.error), async ({ topics }) => {
    const sites = [LONG_THREAD.site, ...Array.from({ length: SITES }, (_, at) => `site-${at}.test`)];
    // Paused, so that a crawl in this project asks for none of them.
    const events = (site) => [
      crawlEvent(site, { seeded: plainSeed(`https://${site}/`) }),
      crawlEvent(site, { paused: true }),
    ];
    await topics.append({ "crawl-events": sites.flatMap(events) });
    for (let from = 0; from < pages; from += PAGES_AN_APPEND) {
      const numbers = Array.from({ length: Math.min(PAGES_AN_APPEND, pages - from) }, (_, at) => from + at);
      const records = numbers.map((page) => recordsOf(page, page < pages * LONG_THREAD.share));
      await topics.append(
        Object.fromEntries(Object.keys(records[0]).map((topic) => [topic, records.flatMap((each) => each[topic])])),
      );
    }
  });
}
