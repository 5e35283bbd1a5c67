import { robotsUrl } from "../../../connectors/http/robots.ts";
import type { Prepare } from "../../../connectors/sqlite.ts";
import { KINDS } from "../../../fetching/request-kinds.ts";
import type { RequestKind } from "../../../schemas/records/crawl.ts";
import { originOf } from "../../../schemas/url.ts";
import { type FrontierStore, keyOf } from "../state/store.ts";
import { FIRST_RANK, Restriction, State, URLS } from "../state/tables.ts";

export interface DiscoveredUrl {
  kind: RequestKind;
  url: string;
  depth: number;
  /** Fetched before everything that is only ranked by its depth. */
  first?: boolean;
  seeded?: boolean;
  parked?: boolean;
  priority?: number;
  redirects?: number;
  fallback?: string | null;
  restriction?: number;
  duplicateRun?: number;
}

/** A link from one page to another, which costs a level of depth unless it is `free`. */
export interface Edge {
  target: number;
  free: boolean;
}

const KNOWN_COLUMNS = URLS.pick("id", "origin", "state", "depth", "restriction", "duplicateRun");
const KNOWN = `SELECT ${KNOWN_COLUMNS.packed} FROM urls WHERE site = ? AND kind = ? AND key = ?`;

/** Adds to one site's URLs while one event is folded, and touches the origins that the scheduler must look at. */
export class Discovery {
  readonly site: number;
  readonly #store: FrontierStore;
  readonly #sql: Prepare;
  readonly #offset: number;
  readonly #origins = new Map<string, number>();
  readonly #touched = new Set<number>();

  constructor(store: FrontierStore, site: number, offset: number) {
    this.#store = store;
    this.#sql = store.sql;
    this.site = site;
    this.#offset = offset;
  }

  /** Returns the URL's id, whether it is new or not. */
  add(found: DiscoveredUrl): number {
    const { kind, url, depth, first = false, seeded = false, parked = false } = found;
    const { restriction = Restriction.none, duplicateRun = 0 } = found;
    const key = keyOf(kind, url);
    const packed = this.#store.value<string>(KNOWN).get(this.site, KINDS[kind].code, key);
    if (packed === undefined) return this.#insert(found, key);
    const known = KNOWN_COLUMNS.unpack(packed);
    if (depth < known.depth) this.#lower(known.id, depth);
    if (seeded || first) {
      this.#sql(`UPDATE urls SET rank = min(rank, ${FIRST_RANK}), seeded = seeded OR ? WHERE id = ?`).run(
        +seeded,
        known.id,
      );
    }
    if (restriction < known.restriction || duplicateRun < known.duplicateRun) {
      const update =
        "UPDATE urls SET restriction = min(restriction, ?), duplicateRun = min(duplicateRun, ?) WHERE id = ?";
      this.#sql(update).run(restriction, duplicateRun, known.id);
      if (known.state === State.setAside) {
        this.#store.transition("reconsider", known.id);
        if (parked) this.#store.transition("park", known.id);
      }
      this.touch(known.origin);
    }
    if (known.state === State.parked && !parked) {
      this.#store.transition("unpark", known.id);
      this.touch(known.origin);
    }
    return known.id;
  }

  /** Keeps a page's links, so that a shorter way to it can shorten the way to everything behind it. */
  link(page: number, edges: Edge[]): void {
    const targets = Int32Array.from(edges, ({ target, free }) => (free ? -target : target));
    this.#sql("REPLACE INTO links VALUES (?, ?)").run(page, Buffer.from(targets.buffer));
  }

  /** The id of a URL's origin. A new one starts with its robots.txt to fetch. */
  origin(url: string): number {
    const name = originOf(url);
    const known =
      this.#origins.get(name) ??
      this.#store.value<number>("SELECT id FROM origins WHERE site = ? AND name = ?").get(this.site, name);
    const id =
      known ?? Number(this.#sql("INSERT INTO origins (site, name) VALUES (?, ?)").run(this.site, name).lastInsertRowid);
    this.#origins.set(name, id);
    if (known === undefined) this.add({ kind: "robots", url: robotsUrl(name), depth: 0 });
    return id;
  }

  touch(origin: number): void {
    if (this.#touched.has(origin)) return;
    this.#touched.add(origin);
    this.#sql("UPDATE origins SET touched = ? WHERE id = ?").run(this.#offset, origin);
  }

  touchAll(): void {
    this.#sql("UPDATE origins SET touched = ? WHERE site = ?").run(this.#offset, this.site);
  }

  #insert(found: DiscoveredUrl, key: string): number {
    const { kind, url, depth, first, seeded, parked, priority, redirects, fallback, restriction, duplicateRun } = found;
    const origin = this.origin(url);
    this.touch(origin);
    const { lastInsertRowid } = this.#sql(
      `INSERT INTO urls (site, kind, key, subject, fallback, origin, state, depth, rank, priority, seeded, redirects,
         restriction, duplicateRun) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ).run(
      ...[this.site, KINDS[kind].code, key, url, fallback ?? null, origin, parked ? State.parked : State.waiting],
      ...[depth, first || seeded ? FIRST_RANK : depth, priority ?? 0, seeded ? 1 : 0, redirects ?? 0],
      ...[restriction ?? Restriction.none, duplicateRun ?? 0],
    );
    return Number(lastInsertRowid);
  }

  /** Depth is the least seen, so what a depth limit lets in does not depend on which page happened to come first. */
  #lower(page: number, depth: number): void {
    const lower = this.#sql<{ origin: number }>(
      "UPDATE urls SET depth = :depth, rank = min(rank, :depth) WHERE id = :id AND depth > :depth RETURNING origin",
    );
    const linksOf = this.#sql<{ targets: Buffer }>("SELECT targets FROM links WHERE page = ?");
    // Level by level, so that each page is lowered once.
    for (let level = [page], next: number[] = []; level.length > 0; [level, next] = [next, []], depth++) {
      for (const id of level) {
        const lowered = lower.get({ id, depth });
        if (!lowered) continue;
        this.touch(lowered.origin);
        const targets = new Int32Array(Uint8Array.from(linksOf.get(id)?.targets ?? []).buffer);
        for (const target of targets) (target < 0 ? level : next).push(Math.abs(target));
      }
    }
  }
}
