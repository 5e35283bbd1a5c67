/** A record's own fields are kept as JSON. Columns hold only what is joined, compared or counted. */
export const CATALOG_TABLES = `
  CREATE TABLE pages (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, site TEXT NOT NULL, url TEXT NOT NULL, threadId TEXT NOT NULL,
    posts INTEGER NOT NULL, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL, json TEXT NOT NULL
  );
  CREATE INDEX pages_in_order ON pages (site, threadId, length(url), url);
  CREATE TABLE posts (row INTEGER PRIMARY KEY, page INTEGER NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL);
  CREATE INDEX posts_of_page ON posts (page);
  CREATE INDEX posts_by_id ON posts (id, page);
  CREATE TABLE shown (
    page INTEGER NOT NULL, post INTEGER NOT NULL, place INTEGER NOT NULL, image TEXT NOT NULL, json TEXT NOT NULL,
    PRIMARY KEY (page, post, place)
  ) WITHOUT ROWID;
  CREATE INDEX shown_by_image ON shown (image);
  CREATE TABLE images (
    id TEXT PRIMARY KEY, site TEXT NOT NULL, url TEXT NOT NULL, sha256 TEXT NOT NULL, seeded INTEGER NOT NULL,
    fetchedAt INTEGER NOT NULL, json TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE verdicts (sha256 TEXT PRIMARY KEY, generation INTEGER NOT NULL, duplicateOf TEXT) WITHOUT ROWID;
  CREATE TABLE detections (
    sha256 TEXT PRIMARY KEY, generation INTEGER NOT NULL, faces TEXT, faceCount INTEGER, unexamined TEXT
  ) WITHOUT ROWID;
  CREATE TABLE rejections (
    subject TEXT NOT NULL, kind TEXT NOT NULL, site TEXT NOT NULL, url TEXT NOT NULL, reason TEXT NOT NULL,
    detail TEXT NOT NULL, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL, PRIMARY KEY (subject, kind, site)
  ) WITHOUT ROWID;
  CREATE TABLE dead_letters (
    processor TEXT NOT NULL, subject TEXT NOT NULL, kind TEXT NOT NULL, site TEXT NOT NULL, url TEXT NOT NULL,
    error TEXT NOT NULL, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL, PRIMARY KEY (processor, subject)
  ) WITHOUT ROWID;

  -- A post that several pages show is kept once, from the page with the shortest URL, whichever came first.
  CREATE VIEW kept_posts AS
    SELECT post.row, post.page, post.id, post.json, page.site, page.url, page.threadId, page.fetchedAt, page.json AS pageJson
    FROM pages page CROSS JOIN posts post ON post.page = page.row
    WHERE NOT EXISTS (
      SELECT 1 FROM posts twin CROSS JOIN pages other ON other.row = twin.page
      WHERE twin.id = post.id AND twin.page != post.page AND (length(other.url), other.url) < (length(page.url), page.url)
    );

  -- One row for each kept post and image URL, and one for each seeded image.
  CREATE VIEW kept_images AS
    SELECT used.*, image.sha256, image.json, verdict.duplicateOf,
      iif(verdict.duplicateOf IS NULL, detection.faces, NULL) AS faces,
      iif(verdict.duplicateOf IS NULL, detection.faceCount, NULL) AS faceCount,
      iif(verdict.duplicateOf IS NULL, detection.unexamined, NULL) AS unexamined
    FROM (
      SELECT post.site, post.url AS pageUrl, post.id AS postId, post.row AS postRow, shown.place, shown.image,
        shown.json AS shownJson
      FROM shown CROSS JOIN kept_posts post ON post.row = shown.post
      UNION ALL
      SELECT site, NULL, NULL, NULL, 0, id, json_object('url', url) FROM images WHERE seeded
    ) used
    CROSS JOIN images image ON image.id = used.image
    LEFT JOIN verdicts verdict ON verdict.sha256 = image.sha256
    LEFT JOIN detections detection ON detection.sha256 = image.sha256;`;
