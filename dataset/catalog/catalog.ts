// The catalog: the view of current results that exports, search, summaries and the dashboard read. It keeps the newest
// record about each page and image, so the order in which the topics are folded does not matter.
import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../../connectors/sqlite.ts";
import type { Project } from "../../project/open.ts";
import type { Entry } from "../../runtime/processor.ts";
import { upsertNewest } from "../../runtime/state/newest.ts";
import type { ProjectSettings } from "../../runtime/state/settings.ts";
import type { ViewDefinition } from "../../runtime/state/view.ts";
import { urlId } from "../../schemas/ids.ts";
import type { Detection, Image } from "../../schemas/records/images.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";
import type { DeadLetter } from "../../schemas/records/rejections.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { subjectId } from "../../schemas/topics.ts";
import { CATALOG_TABLES } from "./tables.ts";

const TOPICS = ["posts", "images", "verdicts", "detections", "rejections", "dead-letters"] as const;
type CatalogTopic = (typeof TOPICS)[number];

const RANK = "fetchedAt, generation";
const UPSERT = {
  page: `${upsertNewest("posts", "pages", "id, site, overlaps", `url, threadId, posts, json, ${RANK}`)} RETURNING row`,
  image: upsertNewest("images", "images", "id, site, url, seeded", "sha256, fetchedAt, divertedTo, json"),
  verdict: upsertNewest("verdicts", "verdicts", "sha256", "generation, duplicateOf"),
  detection: upsertNewest("detections", "detections", "sha256", "generation, faces, faceCount, unexamined"),
  rejection: upsertNewest("rejections", "rejections", "subject, kind, site", `url, reason, detail, ${RANK}`),
  deadLetter: upsertNewest("dead-letters", "dead_letters", "processor, subject, kind, site, url", `error, ${RANK}`),
};

export class Catalog {
  readonly sql: Prepare;
  readonly file: string;
  /** Applied when images are read, so a change needs no replay. */
  faces: Settings["faces"] = "any";
  #settings: ProjectSettings | undefined;

  constructor(database: Database) {
    this.sql = preparer(database);
    this.file = database.name;
    database.function("face_filter", () => this.faces);
    database.function("was_replayed", (processor: string, generation: number, site: string, fetchedAt: number) =>
      Number(this.#settings?.hasReplayed(processor, generation, { site, fetchedAt }) ?? false),
    );
  }

  /** Reads depend on the project's `--faces`, unless another is given, and on its replays. */
  readWith(settings: ProjectSettings, faces = settings.current.faces): this {
    this.#settings = settings;
    this.faces = faces;
    return this;
  }

  fold({ topic, value }: Entry<CatalogTopic>): void {
    if (topic === "posts") this.#posts(value);
    else if (topic === "images") this.#image(value);
    else if (topic === "verdicts") this.sql(UPSERT.verdict).run(value);
    else if (topic === "detections") this.#detection(value);
    else if (topic === "rejections") this.sql(UPSERT.rejection).run({ ...value, subject: subjectId(value) });
    else this.#deadLetter(value);
  }

  #posts({ posts, site, url, threadId, fetchedAt, generation, ...rest }: PagePosts): void {
    const row = { id: urlId(url), site, url, threadId, fetchedAt, generation, posts: posts.length, overlaps: 0 };
    const page = this.sql<{ row: number }>(UPSERT.page).get({ ...row, json: JSON.stringify(rest) });
    if (!page) return;
    this.sql("DELETE FROM posts WHERE page = ?").run(page.row);
    this.sql("DELETE FROM shown WHERE page = ?").run(page.row);
    const addPost = this.sql("INSERT INTO posts VALUES (NULL, ?, ?, ?)");
    const addShown = this.sql("INSERT INTO shown VALUES (?, ?, ?, ?, ?)");
    for (const post of posts) {
      const { lastInsertRowid: postRow } = addPost.run(page.row, post.id, JSON.stringify(post));
      for (const [place, image] of post.images.entries()) {
        addShown.run(page.row, postRow, place, urlId(image.url), JSON.stringify(image));
      }
    }
    this.#markOverlaps(page.row);
  }

  /** One other page for each post is enough: if there are more, they have marked each other. */
  #markOverlaps(page: number): void {
    const others = this.sql<number>(
      `SELECT DISTINCT (SELECT page FROM posts WHERE id = post.id AND page != post.page) FROM posts post WHERE page = ?`,
    );
    const twins = others.pluck().all(page).filter(Boolean);
    if (twins.length === 0) return;
    for (const row of [page, ...twins]) this.sql("UPDATE pages SET overlaps = 1 WHERE row = ?").run(row);
  }

  #image({ site, url, sha256, seeded, fetchedAt, divertedTo, sketch: _, ...facts }: Image): void {
    const row = { id: urlId(url), site, url, sha256, seeded: +seeded, fetchedAt, divertedTo };
    this.sql(UPSERT.image).run({ ...row, json: JSON.stringify(facts) });
    if (seeded) this.sql("UPDATE images SET seeded = 1, site = :site, url = :url WHERE id = :id").run(row);
  }

  #detection({ sha256, generation, faces, unexamined }: Detection): void {
    const row = { sha256, generation, unexamined, faces: faces && JSON.stringify(faces) };
    this.sql(UPSERT.detection).run({ ...row, faceCount: faces?.length ?? null });
  }

  #deadLetter({ processor, topic, partition, offset, error, generation, subject }: DeadLetter): void {
    const about = subject ?? { kind: "record", site: "", url: `${topic}/${partition}@${offset}`, fetchedAt: 0 };
    const row = { ...about, processor, error, generation, subject: subject ? subjectId(subject) : about.url };
    this.sql(UPSERT.deadLetter).run(row);
  }
}

export const CATALOG_VIEW: ViewDefinition<CatalogTopic, Catalog> = {
  name: "catalog",
  version: 2,
  bulk: true,
  topics: [...TOPICS],
  tables: CATALOG_TABLES,
  open: (database) => new Catalog(database),
};

/** The catalog with everything that the log holds now. */
export async function openCatalog({ views, settings }: Project, overrides: Partial<Settings> = {}): Promise<Catalog> {
  const view = await views.open(CATALOG_VIEW);
  await view.catchUp();
  return view.state.readWith(settings.state, overrides.faces);
}
