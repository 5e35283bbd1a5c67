import { threadPage } from "../support/forum.ts";
import { startSite } from "../support/site.ts";

const SMALL_TALK = "The train was late again, so we waited on the platform and talked about the timetable. ".repeat(30);

/** Post n of a thread is dated n May 2024. None has the word "diabetes". */
export const THREADS = {
  "/t/1": [
    "Night-time lows",
    "My blood sugar keeps dropping at three in the morning, and my insulin pump wakes me with an alarm.",
    "Ask your endocrinologist about lowering the basal dose overnight. It helped my glucose a great deal.",
  ],
  "/t/2": [
    "Starter will not rise",
    "My sourdough comes out flat and dense although I feed the starter with rye flour every single day.",
    "Keep the dough somewhere warmer, and give it a longer proof before it goes into the oven to bake.",
  ],
  "/t/3": [
    "Squeaking noise when I stop",
    "The rear disc brake of my bicycle squeals on wet mornings, even with new pads and a clean rotor.",
    "Bed the pads in on a long hill. The café by the bridge (自転車屋の隣) lends tools if you need them.",
  ],
  "/t/4": [
    "Notes from the weekend",
    `${SMALL_TALK} At night we set up a telescope. The rings of Saturn and four moons of Jupiter were sharp in the eyepiece, and later we found the Andromeda galaxy and a nebula among the stars of Orion.`,
    "Thank you for writing all of this down, it was a pleasure to read about your journey by rail.",
  ],
};

/** Serves the threads, whose URLs are `seeds`. `images` has the sources for each post id, which is its thread and its place from 0. */
export async function startThreads(images = {}, more = {}) {
  const pages = Object.entries(THREADS).map(([path, [title, ...texts]]) => {
    const ids = texts.map((_, at) => `${path.at(-1)}${at}`);
    const posts = texts.map((text, at) => ({ id: ids[at], text, images: images[ids[at]] }));
    return [path, threadPage(title, posts)];
  });
  const site = await startSite({ ...Object.fromEntries(pages), ...more });
  return { ...site, seeds: Object.keys(THREADS).map((path) => site.url(path)) };
}

/** Names each row by its thread and position, such as `2.1`. */
export const named = (rows) => rows.map(({ url, position }) => `${url.at(-1)}.${position}`);
