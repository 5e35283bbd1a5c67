import { IMAGES } from "./images.ts";
import { DEAD_PATH, FORBIDDEN_PATH, PAGES } from "./pages.ts";
import { THREADS } from "./threads.ts";

const posts = THREADS.flatMap((thread) => thread.posts);
const images = posts.flatMap(({ images = [] }) => images).map((name) => IMAGES[name]);
const originals = new Set(images.map(({ drawing }) => drawing)).size;
const files = new Set(images.map(({ drawing, width }) => `${drawing} ${width}`)).size;

/** What a complete crawl of the demo finds. */
export const DEMO_FACTS = {
  /** Pages with status 200 that robots.txt allows. */
  pages: PAGES.size,
  threads: THREADS.length,
  posts: posts.length,
  /** The URLs of the images in posts. Avatars are not among them. */
  images: images.length,
  duplicates: images.length - originals,
  /** Duplicates with the same bytes, and so the same sha256, as another image. */
  exactCopies: images.length - files,
  resizedCopies: files - originals,
  faces: images.reduce((sum, { faces = 0 }) => sum + faces, 0),
  forbiddenPath: FORBIDDEN_PATH,
  deadPath: DEAD_PATH,
};
