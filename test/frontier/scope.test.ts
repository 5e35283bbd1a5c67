import fc from "fast-check";
import { expect, test } from "vitest";
import { A, minedEvent, redirect, Simulation, star } from "./simulation.ts";

test("each page is fetched once, however it is spelled, and other sites are left alone", () => {
  const links = [
    "/t?a=1&b=2",
    "/t?b=2&a=1",
    "https://www.a.test/t?a=1&b=2",
    "https://www.a.test/u",
    "/",
    "http://b.test/",
  ];
  const crawl = new Simulation({ [A()]: { links }, [A("/t?a=1&b=2")]: { links }, [A("/u")]: {} }).seed(A()).run();
  expect(crawl.fetched()).toEqual([A(), A("/t?a=1&b=2"), A("/u")]);
  expect(crawl.standing()).toMatchObject({ state: "complete", pages: 3, waiting: 0 });
});

test("a seed's www. twin is crawled, and a page that redirects to another site is not followed", () => {
  const web = {
    [A()]: redirect("https://www.a.test/"),
    "https://www.a.test/": { links: ["/out"] },
    "https://www.a.test/out": redirect("http://b.test/"),
  };
  const crawl = new Simulation(web).seed(A()).run();
  expect(crawl.fetched()).toEqual(Object.keys(web));
  expect(crawl.fetched("robots")).toEqual([A("/robots.txt"), "https://www.a.test/robots.txt"]);
  expect(crawl.reasons()).toEqual({ "https://www.a.test/out": "off-site" });
});

test("a redirect to a known page costs no second fetch, and endless redirects end", () => {
  const endless = ({ url, kind }) => (kind === "robots" ? { status: 404 } : redirect(`${url}x`));
  const crawl = new Simulation({
    [A()]: { links: ["/old", "/new", "/x"] },
    [A("/old")]: redirect("/new"),
    [A("/new")]: {},
    [A("/*")]: endless,
  });
  crawl.seed(A()).run();
  expect(crawl.fetched().filter((url) => url === A("/new"))).toHaveLength(1);
  expect(crawl.reasons()).toMatchObject({ [A("/old")]: "redirected", [A(`/${"x".repeat(11)}`)]: "bad-redirect" });
});

test("a seed that leads only to another site is reported with where it leads", () => {
  const crawl = new Simulation({ [A()]: redirect("http://b.test/") }).seed(A()).run();
  expect(crawl.standing()).toMatchObject({
    state: "blocked",
    trouble: { reason: "off-site", detail: "redirects to http://b.test/" },
  });
});

test("--depth counts links but not next pages, and raising it goes on", () => {
  const web = {
    [A()]: { links: ["/t"] },
    [A("/t")]: { next: ["/t2"], links: ["/deep"] },
    [A("/t2")]: {},
    [A("/deep")]: {},
  };
  const crawl = new Simulation(web, { depth: 1 }).seed(A()).run();
  expect(crawl.fetched()).toEqual([A(), A("/t"), A("/t2")]);
  expect(crawl.standing()).toMatchObject({ state: "limited", limits: ["depth"], waiting: 1 });
  expect(crawl.set({ depth: 2 }).run().standing()).toMatchObject({ state: "complete", pages: 4 });
});

test("whatever the order of answers and crashes, a depth limit lets in exactly the pages within it", () => {
  const targets = fc.array(fc.nat(14), { maxLength: 3 });
  const page = fc.record({
    links: targets,
    next: fc.array(fc.nat(14), { maxLength: 1 }),
    ms: fc.integer({ min: 1, max: 500 }),
  });
  const property = fc.property(
    fc.array(page, { minLength: 15, maxLength: 15 }),
    fc.nat(4),
    fc.nat(900),
    (pages, depth, crashAt) => {
      const paths = (numbers) => numbers.map((number) => `/${number || ""}`);
      const web = Object.fromEntries(
        pages.map(({ links, next, ms }, at) => [A(`/${at || ""}`), { links: paths(links), next: paths(next), ms }]),
      );
      const depths = pages.map((_, at) => (at === 0 ? 0 : 99));
      for (const _ of pages) {
        for (const [at, { links, next }] of pages.entries()) {
          for (const to of links) depths[to] = Math.min(depths[to], depths[at] + 1);
          for (const to of next) depths[to] = Math.min(depths[to], depths[at]);
        }
      }
      const crawl = new Simulation(web, { depth, hostConcurrency: 4 }).seed(A()).run(crashAt).restart().run();
      expect(new Set(crawl.fetched())).toEqual(new Set(Object.keys(web).filter((_, at) => depths[at] <= depth)));
    },
  );
  fc.assert(property, { seed: 2, numRuns: 150 });
});

test("--max-pages is met exactly although requests overlap and some fail, and a seed's own limit wins", () => {
  const web = { ...star(30), [A("/2")]: { status: 404 }, ...star(30, "http://b.test") };
  const crawl = new Simulation(web, { maxPages: 5, hostConcurrency: 8 })
    .seed(A())
    .seed("http://b.test/", { maxPages: 9 })
    .run();
  expect(crawl.standing()).toMatchObject({ state: "limited", limits: ["max-pages"], pages: 5, waiting: 25 });
  expect(crawl.standing("b.test").pages).toBe(9);
  expect(crawl.fetched()).toHaveLength(15);
});

test("--max-posts stops at the page that reaches it", () => {
  const crawl = new Simulation(star(30, undefined, { posts: 4 }), { maxPosts: 10, hostConcurrency: 8 }).seed(A()).run();
  expect(crawl.standing()).toMatchObject({ limits: ["max-posts"], pages: 4 });
});

test("--max-images is met exactly across hosts", () => {
  const images = [1, 2, 3].flatMap((host) => [1, 2, 3].map((name) => `http://cdn${host}.test/${name}.jpg`));
  const crawl = new Simulation(
    { [A()]: { images }, ...Object.fromEntries(images.map((url) => [url, {}])) },
    { maxImages: 4 },
  );
  expect(crawl.seed(A()).run().fetched("image")).toHaveLength(4);
  expect(crawl.standing().limits).toEqual(["max-images"]);
});

test("an image follows redirects to other hosts, and falls back to the copy that the page shows", () => {
  const web = {
    [A()]: { images: [["/full.jpg", "/small.jpg"]] },
    [A("/small.jpg")]: redirect("http://cdn.test/s.jpg"),
    "http://cdn.test/s.jpg": {},
  };
  const crawl = new Simulation(web).seed(A()).run();
  expect(crawl.fetched("image")).toEqual([A("/full.jpg"), A("/small.jpg"), "http://cdn.test/s.jpg"]);
  expect([crawl.requests.at(-1).subject, crawl.fetched("robots").length, crawl.rejections]).toEqual([
    A("/full.jpg"),
    2,
    [],
  ]);
});

test("three listings and three threads of each come first, then the rest by depth and priority", () => {
  const many = (prefix, target) =>
    [1, 2, 3, 4].map((number) => ({ to: `${prefix}${number}`, target, priority: -number }));
  const board = ({ url }) => (/b\d$/.test(url) ? { kind: "listing", links: many(`${url}t`, "thread") } : {});
  const web = { [A()]: { links: [{ to: "/match", priority: 9 }, ...many("/b", "listing")] }, [A("/*")]: board };
  const paths = new Simulation(web, { hostConcurrency: 1 })
    .seed(A())
    .run()
    .fetched()
    .map((url) => url.slice(A().length));
  expect(paths.slice(1, 13).sort()).toEqual(["b1", "b2", "b3"].flatMap((b) => [b, `${b}t1`, `${b}t2`, `${b}t3`]));
  expect(paths.slice(13, 15)).toEqual(["match", "b4"]);
});

test("what a replay finds is parked until the site is resumed", () => {
  const crawl = new Simulation({ [A()]: {}, [A("/new")]: {}, [A("/new.jpg")]: {} }).seed(A()).run();
  crawl.fold(minedEvent(A(), { links: ["/new"], images: ["/new.jpg"], replayed: true })).run();
  expect([crawl.requests.length, crawl.standing().parked]).toEqual([2, 2]);
  expect(crawl.resume("a.test").run().requests).toHaveLength(4);
});
