import Sqlite from "better-sqlite3";
import { CATALOG_VIEW } from "../../dataset/catalog/catalog.ts";
import { imageRows } from "../../dataset/rows/images.ts";
import { postRows } from "../../dataset/rows/posts.ts";
import { rejectionRows } from "../../dataset/rows/rejections.ts";

const site = "a.test";
export const at = (path) => `https://${site}/${path}`;

export function post(id, { images = [], ...rest } = {}) {
  const blank = { quotes: [], author: null, authorUrl: null, date: null, dateText: null, permalink: null };
  const shown = images.map((path) => ({ url: at(path), alt: null, caption: null }));
  return {
    id,
    position: 1,
    text: `text of ${id}`,
    ...blank,
    keywords: [],
    images: shown,
    media: [],
    contentHash: id,
    foundBy: "",
    ...rest,
  };
}

const entry = (topic, value) => ({ topic, partition: 0, offset: 0, value });
const version = { site, fetchedAt: 1, generation: 0 };

export const page = (path, posts, rest = {}) =>
  entry("posts", { ...version, url: at(path), threadId: "t", title: "Title", posts, signedIn: false, ...rest });

export const image = (path, sha256, rest = {}) =>
  entry("images", { site, url: at(path), fetchedAt: 1, sha256, seeded: false, divertedTo: null, width: 1, ...rest });

export const verdict = (sha256, duplicateOf, generation = 0) => entry("verdicts", { sha256, duplicateOf, generation });

export const detection = (sha256, faces, generation = 0) =>
  entry("detections", { sha256, faces, unexamined: faces ? null : "no model", generation });

export const rejection = (kind, path, reason, rest = {}) =>
  entry("rejections", { ...version, kind, url: at(path), reason, detail: "", ...rest });

export const deadLetter = (path, rest = {}) =>
  entry("dead-letters", {
    ...{ processor: "miner", topic: "pages", partition: 0, offset: 0, error: "failed", generation: 0 },
    subject: { kind: "page", site, url: at(path), fetchedAt: 1, ...rest },
  });

export function catalogOf(entries) {
  const catalog = CATALOG_VIEW.open(new Sqlite(":memory:").exec(CATALOG_VIEW.tables));
  for (const each of entries) catalog.fold(each);
  return catalog;
}

export function rowsOf(entries) {
  const catalog = catalogOf(entries);
  return {
    posts: [...postRows(catalog)],
    images: [...imageRows(catalog)],
    rejections: [...rejectionRows(catalog)],
  };
}
