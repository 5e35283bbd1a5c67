// The catalog is a SQLite cache of the log's latest results. Records are stored as JSON, with columns only for what is
// joined, compared or counted. `shown` links posts to images. The `kept_` views drop repeated posts and filtered
// images. Any edit of this SQL, even of a comment, makes existing projects rebuild the cache.
export const CATALOG_TABLES = `
  CREATE TABLE pages (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, site TEXT NOT NULL, url TEXT NOT NULL, threadId TEXT NOT NULL,
    posts INTEGER NOT NULL, fetchedAt INTEGER NOT NULL, generation INTEGER NOT NULL,
    -- Another page shows, or once showed, one of its posts. The posts of the rest need no look in the index of ids.
    overlaps INTEGER NOT NULL, json TEXT NOT NULL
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
    fetchedAt INTEGER NOT NULL, divertedTo TEXT, json TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX images_by_bytes ON images (sha256, fetchedAt);
  CREATE INDEX images_by_time ON images (fetchedAt, id, sha256, site);
  CREATE INDEX images_diverted ON images (divertedTo, sha256) WHERE divertedTo IS NOT NULL;
  CREATE TABLE verdicts (sha256 TEXT PRIMARY KEY, generation INTEGER NOT NULL, duplicateOf TEXT) WITHOUT ROWID;
  CREATE INDEX verdicts_of_copies ON verdicts (duplicateOf) WHERE duplicateOf IS NOT NULL;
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
    WHERE NOT page.overlaps OR NOT EXISTS (
      SELECT 1 FROM posts twin CROSS JOIN pages other ON other.row = twin.page
      WHERE twin.id = post.id AND twin.page != post.page AND (length(other.url), other.url) < (length(page.url), page.url)
    );

  -- One row for each kept post and image URL, and one for each seeded image.
  -- \`leftOut\` is the reason, if any, that only the whole catalog can give. A duplicate goes with its original.
  CREATE VIEW used_images AS
    SELECT used.*, image.url, image.sha256, image.json, image.divertedTo, verdict.duplicateOf,
      CASE
        WHEN image.divertedTo IS NOT NULL AND EXISTS (
          SELECT 1 FROM images WHERE divertedTo = image.divertedTo AND sha256 = image.sha256 LIMIT 1 OFFSET 2
        ) THEN 'image-placeholder'
        WHEN face_filter() = 'any' THEN NULL
        WHEN detection.faceCount IS NULL THEN 'not-examined'
        WHEN face_filter() = 'require' THEN iif(detection.faceCount = 0, 'no-face', NULL)
        ELSE iif(detection.faceCount > 0, 'has-face', NULL)
      END AS leftOut,
      iif(verdict.duplicateOf IS NULL, detection.faces, NULL) AS faces,
      iif(verdict.duplicateOf IS NULL, detection.faceCount, NULL) AS faceCount,
      iif(verdict.duplicateOf IS NULL, detection.unexamined, NULL) AS unexamined
    FROM (
      SELECT post.site, post.url AS pageUrl, post.id AS postId, post.row AS postRow, shown.place, shown.image,
        shown.json AS shownJson
      -- Without the page, the view would go through every page for each image.
      FROM shown CROSS JOIN kept_posts post ON post.page = shown.page AND post.row = shown.post
      UNION ALL
      SELECT site, NULL, NULL, NULL, 0, id, json_object('url', url) FROM images WHERE seeded
    ) used
    CROSS JOIN images image ON image.id = used.image
    LEFT JOIN verdicts verdict ON verdict.sha256 = image.sha256
    LEFT JOIN detections detection ON detection.sha256 = coalesce(verdict.duplicateOf, image.sha256);

  CREATE VIEW kept_images AS SELECT * FROM used_images WHERE leftOut IS NULL;`;
