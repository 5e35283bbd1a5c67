/** The types of the dashboard's API. It imports nothing, so that both server and page can be checked against it. */

/** One page of a list. `next` is the cursor of the following page, or null at the end. */
export interface Paged<Row> {
  rows: Row[];
  next: string | null;
  notes?: string[];
}

export interface FlowStage {
  name: string;
  inputs: string[];
  outputs: string[];
  background: boolean;
  replayable: boolean;
  workers: number;
  lag: number;
  done: number;
  /** Records a second, over the last few seconds. */
  rate: number;
}

export interface Flow {
  stages: FlowStage[];
  feedback: string;
  held: { topic: string; by: string }[];
}

export interface Status extends Flow {
  /** What the dashboard's own process is running. */
  job: string | null;
  /** Why its last job ended early. */
  failure: string | null;
  /** Whether any process is running processors. */
  isRunning: boolean;
  project: string;
}

export interface Site {
  site: string;
  state: string;
  paused: boolean;
  limits: string[];
  trouble: { reason: string; detail: string } | null;
  pages: number;
  posts: number;
  images: number;
  duplicates: number;
  faces: number;
  waiting: number;
  parked: number;
  failed: number;
  rejections: Partial<Record<string, number>>;
}

export type Totals = Record<"sites" | "pages" | "posts" | "images" | "duplicates" | "faces" | "rejections", number> & {
  deadLetters: number;
  /** Sites that a crawl would resume. */
  unfinished: number;
  unexamined: { cause: string; images: number }[];
};

export interface ReasonCount {
  reason: string;
  meaning: string;
  count: number;
}

export interface Rejected {
  url: string;
  site: string;
  kind: string;
  reason: string;
  detail: string;
}

/** A thread, shown by its first post or by the one that a search found. */
export interface Excerpt {
  site: string;
  threadId: string;
  postId: string;
  title: string | null;
  author: string | null;
  date: string | null;
  text: string;
  posts?: number;
}

export interface ThreadPost {
  id: string;
  url: string;
  title: string | null;
  author: string | null;
  date: string | null;
  text: string;
  quotes: { start: number; end: number }[];
  keywords: string[];
  pictures: ImageInfo[];
}

export interface ImageInfo {
  sha256: string;
  /** The sha256 that names its group of duplicates. */
  original: string;
  format: string;
  width: number;
  height: number;
  bytes: number;
  url: string;
  alt: string | null;
  /** Null when it was not examined. */
  faces: { x: number; y: number; width: number; height: number; score: number }[] | null;
  /** The post that shows it. Null for a seed. */
  post: Pick<Excerpt, "site" | "threadId" | "postId"> | null;
}

/** An original, or the first kept copy of it, and how many other URLs have the same image. */
export interface ImageGroup extends ImageInfo {
  copies: number;
}

export interface ExportChoice {
  format: string;
  title: string;
  /** The kinds of rows that it holds. */
  of: string[];
}

/** What an action did, in a sentence for the page. */
export interface Done {
  message: string;
}
