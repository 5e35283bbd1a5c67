import fc from "fast-check";
import { expect, test } from "vitest";
import { A, gapsOf, redirect, Simulation, star } from "./simulation.ts";

const robots = (body) => ({ [A("/robots.txt")]: { body } });

test("robots.txt is read first and obeyed, also at the far end of a redirect", () => {
  const web = {
    ...robots("User-agent: *\nDisallow: /*?"),
    [A()]: { links: ["/post/1", "/?s=x", "/go"] },
    [A("/post/1")]: {},
    [A("/go")]: redirect("/y?z"),
  };
  const crawl = new Simulation(web).seed(A()).run();
  expect(crawl.requests.map(({ url }) => url)).toEqual(["/robots.txt", "/", "/post/1", "/go"].map(A));
  expect(crawl.reasons()).toMatchObject({ [A("/?s=x")]: "robots-disallowed", [A("/y?z")]: "robots-disallowed" });
});

test("a site whose robots.txt shuts gleaner out is reported as blocked", () => {
  const crawl = new Simulation({ ...star(1), ...robots("User-agent: gleaner\nDisallow: /") }).seed(A()).run();
  expect([crawl.fetched(), crawl.standing().state]).toEqual([[], "blocked"]);
});

test("thousands of forbidden URLs are each refused once", () => {
  const crawl = new Simulation({ ...star(3000), ...robots("User-agent: *\nDisallow: /\nAllow: /$") }).seed(A()).run();
  expect([crawl.rejections.length, crawl.fetched().length]).toEqual([3000, 1]);
});

test("a robots.txt that answers 503 holds the host, is asked again, is reported, and is tried by the next crawl", () => {
  const crawl = new Simulation({ ...star(1), [A("/robots.txt")]: { status: 503 } }).seed(A()).run();
  expect([crawl.fetched(), gapsOf(crawl.timesAt("a.test"))]).toEqual([[], [1010, 2010, 4010]]);
  expect(crawl.standing()).toMatchObject({ state: "unreachable", trouble: { reason: "robots-unreachable" } });
  crawl.web = star(1);
  expect(crawl.resume("a.test").run().standing()).toMatchObject({ state: "complete", pages: 2, trouble: null });
});

test("a robots.txt is read again after a day", () => {
  const crawl = new Simulation(star(3), { maxPages: 2 }).seed(A()).run();
  crawl.now += 25 * 3_600_000;
  Object.assign(crawl.web, robots("User-agent: *\nDisallow: /3"));
  expect(crawl.set({ maxPages: null }).run().reasons()).toEqual({ [A("/3")]: "robots-disallowed" });
});

test("Crawl-delay wins over a faster rate, even no limit", () => {
  const crawl = new Simulation({ ...star(3), ...robots("User-agent: *\nCrawl-delay: 7") }).seed(A()).run();
  expect(gapsOf(crawl.timesAt("a.test"))).toEqual([7000, 7000, 7000, 7000]);
});

test("whatever the latencies, a host that sites share keeps its gap and its concurrency", () => {
  const latencies = fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 5, maxLength: 5 });
  const property = fc.property(latencies, fc.integer({ min: 1, max: 3 }), (times, hostConcurrency) => {
    let asked = 0;
    const answer = ({ url, kind }) => {
      const isHome = url.endsWith(".test/");
      const images = [1, 2].flatMap((number) => [
        `/${number}.jpg`,
        `http://cdn.test/${url.length}${url[7]}${number}.jpg`,
      ]);
      return { ms: times[asked++ % 5], ...(kind === "page" && { links: isHome ? ["/p", "/pp", "/ppp"] : [], images }) };
    };
    const web = { [A("/*")]: answer, "http://b.test/*": answer, "http://cdn.test/*": answer };
    const crawl = new Simulation(web, { rate: 2, hostConcurrency }).seed(A()).seed("http://b.test/").run();
    expect(crawl.fetched("image")).toHaveLength(20);
    for (const host of ["a.test", "b.test", "cdn.test"]) {
      expect(Math.min(...gapsOf(crawl.timesAt(host)))).toBeGreaterThanOrEqual(500);
      const requests = crawl.requests.filter(({ url }) => url.includes(`//${host}`));
      const open = requests.map(({ at }) => requests.filter((other) => other.at <= at && at < other.endedAt).length);
      expect(Math.max(...open)).toBeLessThanOrEqual(hostConcurrency);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test("a host that takes 30 s an answer does not slow another", () => {
  const web = { ...star(5, undefined, { ms: 30_000 }), ...star(5, "http://b.test") };
  const crawl = new Simulation(web, { rate: 2 }).seed(A()).seed("http://b.test/").run();
  expect(gapsOf(crawl.timesAt("b.test"))).toEqual(Array(6).fill(500));
});

test("Retry-After rests that host alone, and the page is then fetched", () => {
  const busyOnce = ({ step }) => (step === 0 ? { status: 429, headers: { "retry-after": "7" } } : {});
  const crawl = new Simulation({ ...star(2), [A("/1")]: busyOnce, ...star(4, "http://b.test") }, { rate: 2 });
  crawl.seed(A()).seed("http://b.test/").run();
  expect([crawl.timesAt("a.test"), crawl.timesAt("b.test").at(-1)]).toEqual([[0, 500, 1000, 8010, 8910], 2500]);
  expect(crawl.rejections).toEqual([]);
});

test("a host that asks for a day's rest ends the crawl, and is not asked by the next one before then", () => {
  const crawl = new Simulation(
    { ...star(3), [A("/1")]: { status: 429, headers: { "retry-after": "86400" } } },
    { rate: 2 },
  );
  crawl.seed(A()).run().resume("a.test").seed(A("/2")).restart().run();
  expect([crawl.fetched(), crawl.standing().state]).toEqual([[A(), A("/1")], "blocked"]);
  crawl.now += 86_400_000;
  crawl.web = star(3);
  expect(crawl.resume("a.test").run().standing()).toMatchObject({ state: "complete", pages: 4 });
});

test("a page that keeps failing is tried a bounded number of times, and the site is still complete", () => {
  const crawl = new Simulation({ ...star(2), [A("/1")]: { status: 500 } }, { retries: 2 }).seed(A()).run();
  expect(crawl.fetched().filter((url) => url === A("/1"))).toHaveLength(3);
  expect([crawl.reasons(), crawl.standing().state]).toEqual([{ [A("/1")]: "server-error" }, "complete"]);
});

test("a host that dies in mid-crawl is given up with every URL accounted for, and the next crawl finishes it", () => {
  const crawl = new Simulation(star(100, undefined, { fault: "connection-failed" })).seed(A()).run();
  expect(crawl.fetched().length).toBeLessThan(15);
  expect([Object.keys(crawl.reasons()).length, crawl.standing().state]).toEqual([100, "unreachable"]);
  crawl.web = star(100);
  expect(crawl.resume("a.test").run().standing()).toMatchObject({ state: "complete", pages: 101, failed: 0 });
});

test("a dead image host costs its images alone", () => {
  const web = { [A()]: { images: ["http://gone.test/1.jpg"] }, "http://gone.test/*": { fault: "dns-failure" } };
  const crawl = new Simulation(web).seed(A()).run();
  expect([crawl.reasons(), crawl.standing().state]).toEqual([{ "http://gone.test/1.jpg": "dns-failure" }, "complete"]);
});

test("a lease that is never heard of is given again at its deadline, at no cost in tries", () => {
  let lost = 5;
  const crawl = new Simulation({ [A()]: () => ({ lost: lost-- > 0 }) }, { retries: 0 }).seed(A()).run();
  const leases = crawl.requests.slice(1);
  expect(leases.slice(1).map(({ at }) => at)).toEqual(leases.slice(0, -1).map(({ deadline }) => deadline));
  expect(crawl.standing()).toMatchObject({ state: "complete", pages: 1 });
});

test("without room for images, pages go on and the images follow later", () => {
  const crawl = new Simulation({ ...star(3, undefined, { images: ["/i.jpg"] }), [A("/i.jpg")]: {} }, { rate: 2 });
  crawl.room = (topic) => (topic === "image-requests" ? 0 : 10);
  expect([crawl.seed(A()).run(60_000).fetched().length, crawl.fetched("image")]).toEqual([4, []]);
  crawl.room = () => 10;
  expect(crawl.run().fetched("image")).toEqual([A("/i.jpg")]);
});

test("when there is little room, each host has a run of requests and none waits for another's end", () => {
  const hosts = ["a.test", "b.test", "c.test"];
  const crawl = new Simulation(Object.assign({}, ...hosts.map((host) => star(100, `http://${host}`, { ms: 0 }))));
  crawl.room = () => 1;
  for (const host of hosts) crawl.seed(`http://${host}/`);
  const order = crawl.run().requests.map(({ site }) => site[0]);
  const runs = order.join("").match(/(.)\1*/g);
  expect(order).toHaveLength(3 * 102);
  expect(Math.max(...runs.slice(0, -1).map(({ length }) => length))).toBeLessThanOrEqual(21);
  expect(runs.length).toBeLessThan(30);
});
