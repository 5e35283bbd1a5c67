import { expect } from "vitest";
import { picture } from "../support/forum.ts";
import { reply, startSite } from "../support/site.ts";
import { board, gapsAt, served, thread } from "./pages.ts";

export const RATE = ["--rate", "4"];

/** Sites that each ask for a pace in their own way, and a check of their own logs against it. */
export async function startPacedSites() {
  const paths = ["/t/1", "/t/2", "/t/3", "/t/4", "/t/5", "/t/6"];
  const start = async (host, robots, routes = {}) =>
    startSite(
      {
        "/robots.txt": served("text/plain", `User-agent: *\nDisallow: /t/6\n${robots}`),
        "/": board(paths),
        "/p.jpg": served("image/jpeg", await picture(host)),
        ...Object.fromEntries(paths.map((path) => [path, thread(path, { images: ["/p.jpg"] })])),
        ...routes,
      },
      { host: `127.0.0.${host}` },
    );
  let busyAt = 0;
  const busyOnce = (...exchange) => {
    const handler = busyAt ? reply(200, {}, thread("busy")) : reply(429, { "retry-after": "3" });
    busyAt ||= performance.now();
    handler(...exchange);
  };
  const slowly = (...exchange) => setTimeout(reply(200, {}, thread("slow")), 3000, ...exchange);
  const sites = [
    await start(1, ""),
    await start(2, "Crawl-delay: 0.7"),
    await start(3, "", { "/t/2": busyOnce }),
    await start(4, "", { "/t/1": slowly }),
  ];

  function expectPaceKept() {
    for (const [at, site] of sites.entries()) {
      expect(site.paths()[0]).toBe("/robots.txt");
      expect(site.paths()).not.toContain("/t/6");
      // A busy machine may note one request late, which shortens the next gap by what it adds to the last.
      const gapMs = at === 1 ? 700 : 250;
      const gaps = gapsAt(site);
      expect(
        gaps.filter((gap, index) => gap + Math.max(0, (gaps[index - 1] ?? Infinity) - gapMs) < gapMs * 0.9),
      ).toEqual([]);
    }
    // One request may have been on its way when the 429 came.
    expect(sites[2].log.filter(({ at }) => at > busyAt && at < busyAt + 3000).length).toBeLessThanOrEqual(1);
  }
  return { urls: sites.map(({ url }) => url()), sites, expectPaceKept };
}
