import { DEAD_PATH, FORBIDDEN_PATH, PAGES } from "./pages.ts";
import { PICTURES } from "./pictures.ts";
import { THREADS } from "./threads.ts";

const posts = THREADS.flatMap((thread) => thread.posts);
const images = posts.flatMap(({ pictures = [] }) => pictures).map((name) => PICTURES[name]);
const originals = new Set(images.map(({ drawing }) => drawing)).size;
const files = new Set(images.map(({ drawing, width }) => `${drawing} ${width}`)).size;

/** What a complete crawl of the demo finds. */
export const DEMO_FACTS = {
  /** Those that answer 200 and that robots.txt allows. */
  pages: PAGES.size,
  threads: THREADS.length,
  posts: posts.length,
  /** The URLs of the pictures in posts. Avatars are not among them. */
  images: images.length,
  duplicates: images.length - originals,
  /** Duplicates that have the very bytes of another image, and so its sha256. */
  exactCopies: images.length - files,
  resizedCopies: files - originals,
  faces: images.reduce((sum, { faces = 0 }) => sum + faces, 0),
  forbiddenPath: FORBIDDEN_PATH,
  deadPath: DEAD_PATH,
};
