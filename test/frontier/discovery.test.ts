import { expect, test } from "vitest";
import { A, gapsOf, redirect, Simulation, START, star } from "./simulation.ts";

const numberIn = (url) => Number(/\d+$/.exec(url)?.[0] ?? 0);
const pagesOf = (answer) => ({
  [A("/*")]: (request) => (request.kind === "page" ? answer(request.url) : { status: 404 }),
});
const listed = (path, modifiedAt = null) => ({ url: A(path), modifiedAt, nested: false });

test("a calendar that branches is cut off, and the threads beside it are all fetched", () => {
  const web = pagesOf((url) => {
    const at = numberIn(url);
    if (url === A()) return { gist: "home", links: ["/month/1", "/t/1"] };
    if (url.includes("/t/")) return { gist: url, links: at < 300 ? [`/t/${at + 1}`] : [] };
    const links = url.includes("month") ? [`/month/${2 * at}`, `/month/${2 * at + 1}`, `/day/${at}`] : [];
    return { gist: "nothing on", kind: "other", links };
  });
  const crawl = new Simulation(web).seed(A()).run();
  expect(crawl.fetched().filter((url) => url.includes("/t/"))).toHaveLength(300);
  expect(crawl.fetched().length).toBeLessThan(2000);
  expect([[...new Set(Object.values(crawl.reasons()))], crawl.standing().state]).toEqual([["trap"], "complete"]);
});

test("a board whose pages differ only by numbers is no trap while they lead to new threads", () => {
  const web = pagesOf((url) => {
    const at = numberIn(url);
    if (url.includes("/t/")) return { gist: url };
    return { gist: "a board", kind: "listing", links: [`/t/${at}`], next: at < 250 ? [`/?page=${at + 1}`] : [] };
  });
  expect(new Simulation(web).seed(A()).run().standing().pages).toBe(502);
});

test("a relative link that grows without end is cut off", () => {
  const crawl = new Simulation(pagesOf((url) => ({ gist: url, links: ["more/"] }))).seed(A()).run();
  expect(crawl.reasons()).toEqual({ [A(`/${"more/".repeat(5)}`)]: "trap" });
});

test("a seed with a path keeps to it and to what it lists, until a wider seed is given", () => {
  const web = { ...pagesOf(() => ({})), [A("/b/1")]: { links: ["/t/1", "/b/1/2", "/b/10", "/t/2"], listed: [0] } };
  const crawl = new Simulation(web).seed(A("/b/1")).run();
  expect(crawl.reasons()).toEqual({ [A("/b/10")]: "out-of-scope", [A("/t/2")]: "out-of-scope" });
  expect(crawl.seed(A("/index.php")).run().standing().pages).toBe(6);
});

test("a link from a nofollow page is fetched once another page links to it", () => {
  const web = {
    ...star(2),
    [A("/1")]: { nofollow: true, links: ["/x", "/y"] },
    [A("/2")]: { ms: 500, links: ["/x"] },
    [A("/x")]: {},
  };
  expect(new Simulation(web).seed(A()).run().fetched().slice(3)).toEqual([A("/x")]);
});

test("a blocked domain is not even asked for its robots.txt, and a changed filter is applied on the next run", () => {
  const web = { ...star(3), [A("/1")]: { images: ["http://img.ads.test/1.jpg"] } };
  const crawl = new Simulation(web, { blockHost: ["ads.test"], include: ["/1$", "/2"], exclude: ["/2"] })
    .seed(A())
    .run();
  expect([crawl.fetched(), crawl.timesAt("img.ads.test")]).toEqual([[A(), A("/1")], []]);
  expect(crawl.set({ include: [], exclude: [] }).run().standing()).toMatchObject({ state: "complete", pages: 4 });
});

test("sitemaps wait for the links, and a depth or page limit leaves them unread", () => {
  const web = { ...star(1), [A("/sitemap.xml")]: { lists: [listed("/orphan")] }, [A("/orphan")]: {} };
  const asked = (settings) => new Simulation(web, { sitemaps: true, ...settings }).seed(A()).run().requests.length;
  expect([asked({}), asked({ depth: 1 }), asked({ maxPages: 1 })]).toEqual([5, 3, 2]);
});

test("a sitemap's dates are not believed once a page has a later reply, nor when it cannot be read", () => {
  const refreshed = (page, later = {}) => {
    const web = { ...star(1, undefined, page), [A("/sitemap.xml")]: { lists: [listed("/1", START - 1e9)] } };
    const crawl = new Simulation(web, { sitemaps: true }).seed(A()).run();
    crawl.now += 1000;
    Object.assign(web, later);
    return crawl.pass("refresh").run().fetched().slice(2);
  };
  expect(refreshed({})).toEqual([A()]);
  expect(refreshed({ newestPostAt: START })).toEqual([A(), A("/1")]);
  expect(refreshed({}, { [A("/sitemap.xml")]: { status: 404 } })).toEqual([A(), A("/1")]);
});

test("a refresh goes over every stored page although --max-pages is reached, and adds none", () => {
  const crawl = new Simulation(star(9), { maxPages: 3 }).seed(A()).run();
  const first = crawl.fetched();
  expect(crawl.pass("refresh").run().fetched()).toEqual([...first, ...first]);
  expect(crawl.standing()).toMatchObject({ state: "limited", pages: 3 });
});

test("a few closed pages leave a site complete, but one that closes altogether is blocked", () => {
  const closed = new Simulation(star(25, undefined, { status: 403 })).seed(A()).run();
  expect([closed.fetched().length, closed.standing().state]).toEqual([26, "complete"]);
  for (const [wall, state] of [
    [{ status: 403 }, "blocked"],
    [redirect("/login"), "blocked"],
    [{ status: 500 }, "unreachable"],
  ]) {
    let served = 0;
    const chain = ({ url, kind }) => (kind === "robots" || ++served < 4 ? { links: [`/${numberIn(url) + 1}`] } : wall);
    expect(new Simulation({ [A("/*")]: chain }).seed(A()).run().standing().state).toBe(state);
  }
});

test("the pace slows while a host answers slowly or with errors, and recovers", () => {
  const slow = new Simulation(star(20, undefined, { ms: 2000 }), { rate: 2 }).seed(A()).run();
  expect(gapsOf(slow.timesAt("a.test")).at(-1)).toBeGreaterThan(1900);
  const web = { ...star(40), [A("/1")]: { status: 500 }, [A("/2")]: { status: 500 } };
  const gaps = gapsOf(new Simulation(web, { rate: 2, retries: 0 }).seed(A()).run().timesAt("a.test"));
  expect([Math.max(...gaps), gaps.at(-1)]).toEqual([2000, 500]);
});

test("a site learns whether rendering helps", () => {
  const renders = (rendered) => {
    const page = ({ render }) => (render ? { rendered: true, ...rendered } : { standIn: "shell", kind: "other" });
    const { requests } = new Simulation(star(30, undefined, page), { rate: 2 }).seed(A()).run();
    return [requests.filter(({ render }) => render).length, requests.length - 2];
  };
  expect([renders({}), renders({ standIn: "shell" })]).toEqual([
    [30, 33],
    [3, 33],
  ]);
});

test("when there is little room, the site with the higher priority goes first", () => {
  const crawl = new Simulation({ ...star(0), ...star(0, "http://b.test") });
  crawl.room = () => 1;
  expect(crawl.seed(A()).seed("http://b.test/", { priority: 2 }).run().requests[0].site).toBe("b.test");
});
