// Folds what the miner found on one page: its links, images and feeds, and whether it needs a login or a browser.
import { sitemapsIn } from "../../../connectors/http/robots.ts";
import type { Link, Mined } from "../../../schemas/records/links.ts";
import { originOf, pathOf, siteOf } from "../../../schemas/url.ts";
import { isSection } from "../filters/scope.ts";
import { trackDuplicates } from "../filters/traps.ts";
import { rendersHelp, SAMPLE_SIZE } from "../policy.ts";
import type { FrontierStore } from "../state/store.ts";
import { FIRST_RANK, Restriction, UNLINKED_DEPTH, type UrlRow } from "../state/tables.ts";
import type { Discovery } from "./discovery.ts";
import { markFetched } from "./on-outcome.ts";
import { noteLogin } from "./origin-health.ts";

export function foldMined(store: FrontierStore, discovery: Discovery, mined: Mined): void {
  const page = store.find(discovery.site, "page", mined.url);
  if (!page) return;
  // The page is in the log, even if its outcome is still on its way or was lost with the fetcher.
  if (!page.stored) markFetched(store, page, 0);
  discovery.touch(page.origin);
  count(store, page, mined);
  if (mined.standIn === "shell" && !mined.rendered && !page.render) askForRender(store, page, mined.replayed);
  if (mined.standIn === "login" && !mined.replayed) {
    store.transition("findLogin", page.id);
    noteLogin(store, page);
  }
  addLinks(store, discovery, page, mined);
  for (const { url, fallbackUrl } of mined.images) {
    discovery.add({ kind: "image", url, fallback: fallbackUrl, depth: 0, parked: mined.replayed });
  }
  if (page.seeded && !mined.standIn) addListings(store, discovery, page, mined);
}

function count({ sql }: FrontierStore, page: UrlRow, mined: Mined): void {
  const { pageKind, standIn } = mined;
  const posts = mined.keepsEarlier ? (page.posts ?? 0) : mined.keptPosts;
  const hasContent = pageKind === "thread" || pageKind === "article";
  const isRender = mined.rendered && !mined.replayed;
  sql("UPDATE urls SET posts = ?, render = render OR ? WHERE id = ?").run(posts, +mined.rendered, page.id);
  sql(
    `UPDATE sites SET mined = mined + ?, posts = posts + ?, hasContent = hasContent OR ?, logins = logins * NOT ?,
       rendersHelped = rendersHelped + ?, rendersWasted = rendersWasted + ? WHERE id = ?`,
  ).run(
    ...[+(page.posts === null), posts - (page.posts ?? 0), +hasContent, +hasContent],
    ...[+(isRender && standIn !== "shell"), +(isRender && standIn === "shell"), page.site],
  );
  sql(
    `INSERT INTO versions (url, shows, newestPostAt) VALUES (?, ?, ?)
     ON CONFLICT DO UPDATE SET shows = excluded.shows, newestPostAt = excluded.newestPostAt`,
  ).run(page.id, standIn ?? pageKind, mined.newestPostAt ?? null);
}

function askForRender(store: FrontierStore, page: UrlRow, parked: boolean): void {
  if (!rendersHelp(store.site(page.site))) return;
  store.transition("render", page.id);
  if (parked) store.transition("park", page.id);
}

function addLinks(store: FrontierStore, discovery: Discovery, page: UrlRow, mined: Mined): void {
  const site = siteOf(mined.url);
  const links = mined.links.filter(({ url }) => siteOf(url) === site);
  const sample = sampleOf(page, mined.pageKind, links);
  const duplicateRun = trackDuplicates(
    store.sql,
    page,
    mined,
    ({ url }) => (store.find(page.site, "page", url)?.depth ?? UNLINKED_DEPTH) === UNLINKED_DEPTH,
  );
  const whole = store.isWhole(page.site);
  const listed = new Set(whole ? [] : mined.listed.map((at) => mined.links[at]));
  const restrictionOf = (link: Link): number =>
    mined.nofollow
      ? Restriction.nofollow
      : whole || link.nextPage || listed.has(link)
        ? Restriction.none
        : Restriction.outside;
  // A link may name a scheme or a `www.` twin that does not answer. The page's own origin has just answered.
  const origin = originOf(mined.url);
  const edges = links.map((link) => {
    const { nextPage: free, priority } = link;
    const target = discovery.add({
      kind: "page",
      url: origin + pathOf(link.url),
      depth: page.depth + (free ? 0 : 1),
      priority,
      duplicateRun,
      restriction: restrictionOf(link),
      parked: mined.replayed,
      first: sample.has(link),
    });
    return { free, target };
  });
  discovery.link(page.id, edges);
}

/** The best few listings that a seed links to, and the best few threads of a seed or of one of those listings. */
function sampleOf(page: UrlRow, pageKind: string, links: Link[]): Set<Link> {
  if (page.rank !== FIRST_RANK || !(page.seeded || pageKind === "listing")) return new Set();
  const best = (target: string): Link[] =>
    links
      .filter((link) => link.target === target && !link.nextPage)
      .sort((a, b) => b.priority - a.priority)
      .slice(0, SAMPLE_SIZE);
  return new Set([...best("thread"), ...(page.seeded ? best("listing") : [])]);
}

/** A seed's feeds, and its site's sitemaps unless the seed is one board or one article among all that those list. */
function addListings(store: FrontierStore, discovery: Discovery, page: UrlRow, mined: Mined): void {
  const parked = mined.replayed;
  if (!mined.nofollow) for (const url of mined.feeds) discovery.add({ kind: "feed", url, depth: 1, parked });
  const isPost = mined.pageKind === "thread" || mined.pageKind === "article";
  if (!store.isWhole(page.site) && (isPost || !isSection(mined.url))) return;
  const origin = originOf(mined.url);
  const named = sitemapsIn(origin, store.rulesOf(page.origin)?.text ?? "");
  const sitemap = { kind: "sitemap", depth: UNLINKED_DEPTH, parked } as const;
  for (const url of named) discovery.add({ ...sitemap, url });
  if (named.length === 0) discovery.add({ ...sitemap, url: `${origin}/sitemap.xml`, restriction: Restriction.guessed });
}
