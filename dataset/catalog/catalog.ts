import type { Database } from "better-sqlite3";
import { type Prepare, preparer } from "../../connectors/sqlite.ts";
import type { Project } from "../../project/open.ts";
import type { Entry } from "../../runtime/processor.ts";
import type { ViewDefinition } from "../../runtime/state/view.ts";
import { idOf, urlId } from "../../schemas/ids.ts";
import type { Detection, Image, Verdict } from "../../schemas/records/images.ts";
import type { PagePosts } from "../../schemas/records/posts.ts";
import type { DeadLetter, Rejection, Subject } from "../../schemas/records/rejections.ts";
import type { Settings } from "../../schemas/settings/index.ts";
import { CATALOG_TABLES } from "./tables.ts";

const TOPICS = ["posts", "images", "verdicts", "detections", "rejections", "dead-letters"] as const;
type CatalogTopic = (typeof TOPICS)[number];

/** The current results. For each subject it keeps the highest record, so the order of folding does not matter. */
export class Catalog {
  readonly sql: Prepare;
  readonly file: string;
  /** Applied when images are read, so a change needs no replay. */
  faces: Settings["faces"] = "any";

  constructor(database: Database) {
    this.sql = preparer(database);
    this.file = database.name;
    database.function("face_filter", () => this.faces);
  }

  fold({ topic, value }: Entry<CatalogTopic>): void {
    if (topic === "posts") this.#posts(value);
    else if (topic === "images") this.#image(value);
    else if (topic === "verdicts") this.#verdict(value);
    else if (topic === "detections") this.#detection(value);
    else if (topic === "rejections") this.#rejection(value);
    else this.#deadLetter(value);
  }

  #posts({ posts, site, url, threadId, fetchedAt, generation, ...rest }: PagePosts): void {
    const page = this.sql<{ row: number }>(
      `INSERT INTO pages VALUES (NULL, :id, :site, :url, :threadId, :posts, :fetchedAt, :generation, 0, :json)
       ON CONFLICT DO UPDATE SET url = :url, threadId = :threadId, posts = :posts, fetchedAt = :fetchedAt,
         generation = :generation, json = :json
       WHERE (:fetchedAt, :generation) >= (fetchedAt, generation) RETURNING row`,
    ).get({
      id: urlId(url),
      site,
      url,
      threadId,
      posts: posts.length,
      fetchedAt,
      generation,
      json: JSON.stringify(rest),
    });
    if (!page) return;
    this.sql("DELETE FROM posts WHERE page = ?").run(page.row);
    this.sql("DELETE FROM shown WHERE page = ?").run(page.row);
    const addPost = this.sql("INSERT INTO posts VALUES (NULL, ?, ?, ?)");
    const addShown = this.sql("INSERT INTO shown VALUES (?, ?, ?, ?, ?)");
    for (const post of posts) {
      const { lastInsertRowid: row } = addPost.run(page.row, post.id, JSON.stringify(post));
      for (const [place, image] of post.images.entries()) {
        addShown.run(page.row, row, place, urlId(image.url), JSON.stringify(image));
      }
    }
    this.#markOverlaps(page.row);
  }

  /** One twin of each post is enough: if there are more, they have marked each other. */
  #markOverlaps(page: number): void {
    const others = this.sql<number>(
      `SELECT DISTINCT (SELECT page FROM posts WHERE id = post.id AND page != post.page) FROM posts post WHERE page = ?`,
    );
    const twins = others.pluck().all(page).filter(Boolean);
    if (twins.length === 0) return;
    for (const row of [page, ...twins]) this.sql("UPDATE pages SET overlaps = 1 WHERE row = ?").run(row);
  }

  #image({ site, url, sha256, seeded, fetchedAt, divertedTo, sketch: _, ...facts }: Image): void {
    const row = {
      id: urlId(url),
      site,
      url,
      sha256,
      seeded: +seeded,
      fetchedAt,
      divertedTo,
      json: JSON.stringify(facts),
    };
    this.sql(
      `INSERT INTO images VALUES (:id, :site, :url, :sha256, :seeded, :fetchedAt, :divertedTo, :json)
       ON CONFLICT DO UPDATE SET sha256 = :sha256, fetchedAt = :fetchedAt, divertedTo = :divertedTo, json = :json
       WHERE :fetchedAt >= fetchedAt`,
    ).run(row);
    if (seeded) this.sql("UPDATE images SET seeded = 1, site = :site, url = :url WHERE id = :id").run(row);
  }

  #verdict({ sha256, generation, duplicateOf }: Verdict): void {
    this.sql(
      `INSERT INTO verdicts VALUES (:sha256, :generation, :duplicateOf)
       ON CONFLICT DO UPDATE SET generation = :generation, duplicateOf = :duplicateOf WHERE :generation > generation`,
    ).run({ sha256, generation, duplicateOf });
  }

  /** A worker without the model never undoes an examination. */
  #detection({ sha256, generation, faces, unexamined }: Detection): void {
    this.sql(
      `INSERT INTO detections VALUES (:sha256, :generation, :faces, :faceCount, :unexamined)
       ON CONFLICT DO UPDATE SET generation = :generation, faces = :faces, faceCount = :faceCount, unexamined = :unexamined
       WHERE (:faces IS NOT NULL, :generation) >= (faces IS NOT NULL, generation)`,
    ).run({ sha256, generation, faces: faces && JSON.stringify(faces), faceCount: faces?.length ?? null, unexamined });
  }

  #rejection(rejection: Rejection): void {
    this.sql(
      `INSERT INTO rejections VALUES (:subject, :kind, :site, :url, :reason, :detail, :fetchedAt, :generation)
       ON CONFLICT DO UPDATE SET url = :url, reason = :reason, detail = :detail, fetchedAt = :fetchedAt,
         generation = :generation
       WHERE (:fetchedAt, :generation) >= (fetchedAt, generation)`,
    ).run({ ...rejection, subject: subjectId(rejection) });
  }

  #deadLetter({ processor, topic, partition, offset, error, generation, subject }: DeadLetter): void {
    const about = subject ?? { kind: "record", site: "", url: `${topic}/${partition}@${offset}`, fetchedAt: 0 };
    this.sql(
      `INSERT INTO dead_letters VALUES (:processor, :subject, :kind, :site, :url, :error, :fetchedAt, :generation)
       ON CONFLICT DO UPDATE SET error = :error, fetchedAt = :fetchedAt, generation = :generation
       WHERE (:fetchedAt, :generation) >= (fetchedAt, generation)`,
    ).run({ ...about, processor, error, generation, subject: subject ? subjectId(subject) : about.url });
  }
}

function subjectId({ kind, url }: Subject): string {
  return kind === "seed" ? idOf(url) : urlId(url);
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
  view.state.faces = overrides.faces ?? settings.state.current.faces;
  return view.state;
}
