import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Outage } from "../../schemas/errors.ts";
import { reply, startSite } from "../support/site.ts";
import { lease, resolveTestNames, testFetcher, testHttp } from "./leases.ts";

const after = (ms) => (request, response) => setTimeout(reply(200, {}, "<p>"), ms, request, response);
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test("expired leases, and those of an older epoch, are dropped without a request", async () => {
  const site = await startSite({ "*": "<p>" });
  const { fetch } = testFetcher({ minEpoch: 500 });
  expect((await fetch(site.url("/void"), { epoch: 499 })).outputs).toEqual({});
  expect((await fetch(site.url("/late"), { deadline: Date.now() - 1 })).outputs).toEqual({});
  await fetch(site.url("/new"), { epoch: 2000 });
  expect((await fetch(site.url("/old"), { epoch: 1999 })).outputs).toEqual({});
  await fetch(site.url("/of-another-site"), { epoch: 1999, site: "b.test" });
  expect(site.paths()).toEqual(["/new", "/of-another-site"]);
});

test("a lease that expires or is superseded while it waits is dropped", async () => {
  const site = await startSite({ "*": "<p>" });
  const { fetch } = testFetcher();
  await fetch(site.url("/first"));
  const expiring = fetch(site.url("/expires"), { gapMs: 600, deadline: Date.now() + 20, site: "b.test" });
  const superseded = fetch(site.url("/superseded"), { gapMs: 600 });
  await fetch(site.url("/new"), { gapMs: 600, epoch: 2000 });
  expect([(await expiring).outputs, (await superseded).outputs]).toEqual([{}, {}]);
  expect(site.paths()).toEqual(["/first", "/new"]);
});

test("a backlog from many sites keeps one host's gap, even when the first connection is slow to open", async () => {
  const site = await startSite({ "*": "<p>" });
  let lookups = 0;
  const http = testHttp(async (host) => sleep(++lookups === 1 ? 0 : 150, await resolveTestNames(host)));
  const { fetch } = testFetcher({ http });
  const served = await times(5, (n) => fetch(`http://cdn.test:${site.port}/${n}`, { gapMs: 100, site: `${n}.test` }));
  const sent = served.map(({ outcome }) => outcome.sentAt).sort();
  expect(site.log).toHaveLength(5);
  for (let n = 1; n < 5; n++) expect(sent[n] - sent[n - 1]).toBeGreaterThanOrEqual(99);
});

test("a host gets no more requests at once than its concurrency, and holds up no other host", async () => {
  const held = [];
  const slow = await startSite({ "*": (_, response) => held.push(response) });
  const fast = await startSite({ "*": "<p>" });
  const { fetch, stopping } = testFetcher({ settings: { hostConcurrency: 3 } });
  const backlog = times(20, (n) => fetch(slow.url(`/${n}`)));
  await times(20, (n) => fetch(fast.url(`/${n}`)));
  await expect.poll(() => held.length).toBe(3);
  slow.routes["*"] = "<p>";
  for (const response of held) response.end("<p>");
  expect((await backlog).filter(({ page }) => page)).toHaveLength(20);
  expect(getEventListeners(stopping.signal, "abort")).toHaveLength(1);
});

test("permission is asked only at a private address, and holds only while it is given", async () => {
  const site = await startSite({ "*": "<p>" });
  const mayBePrivate = vi.fn(async () => false);
  const { fetch } = testFetcher({ mayBePrivate });
  await fetch("http://nowhere.invalid/");
  expect(mayBePrivate).not.toHaveBeenCalled();
  for (const url of [site.url(), `http://a.test:${site.port}/`]) {
    const refused = { outcome: { result: "failed" }, rejection: { reason: "private-address" } };
    expect(await fetch(url)).toMatchObject(refused);
    mayBePrivate.mockResolvedValueOnce(true);
    expect((await fetch(url, { gapMs: 600_000 })).outcome.result).toBe("fetched");
    expect(await fetch(url)).toMatchObject(refused);
  }
  expect(site.log).toHaveLength(2);
});

test("stopping drops waiting leases at once, lets a quick answer finish and gives up on a slow one", async () => {
  const site = await startSite({ "/quick": after(400), "/hangs": () => {} });
  const { fetch, stopping } = testFetcher();
  const [quick, hanging, waiting] = ["/quick", "/hangs", "/waits"].map((path) => fetch(site.url(path)));
  await expect.poll(() => site.log.length, { interval: 5 }).toBe(2);
  stopping.abort();
  const stoppedAt = performance.now();
  expect((await Promise.race([waiting, quick])).outputs).toEqual({});
  expect((await quick).page).toBeDefined();
  expect((await hanging).outputs).toEqual({});
  expect(performance.now() - stoppedAt).toBeGreaterThan(1900);
  expect(performance.now() - stoppedAt).toBeLessThan(5000);
  expect(site.log).toHaveLength(2);
});

test("while the blob store is away, the answer is held and the site is left alone", async () => {
  const site = await startSite({ "*": "<p>" });
  const { leaseFetcher, stopping } = testFetcher();
  let away = true;
  const keep = vi.fn(async () =>
    away ? Promise.reject(new Outage("s3", "S3", "refused")) : { outputs: { pages: ["kept"] } },
  );
  const serve = (path) => leaseFetcher.fetch(lease(site.url(path)), stopping.signal, keep);
  const first = serve("/first");
  await expect.poll(() => keep.mock.calls.length).toBeGreaterThan(1);
  const second = serve("/second");
  await sleep(200);
  expect(site.paths()).toEqual(["/first"]);
  away = false;
  expect(await Promise.all([first, second])).toMatchObject([{ pages: ["kept"] }, { pages: ["kept"] }]);
  expect(site.paths()).toEqual(["/first", "/second"]);
});

test("stopping ends the wait for the blob store, and any other error of keep reaches the runner", async () => {
  const site = await startSite({ "*": "<p>" });
  const { leaseFetcher, stopping } = testFetcher();
  const serve = (error) => leaseFetcher.fetch(lease(site.url()), stopping.signal, () => Promise.reject(error));
  await expect(serve(new Error("boom"))).rejects.toThrow("boom");
  setTimeout(() => stopping.abort(), 300);
  expect(await serve(new Outage("s3", "S3", "refused"))).toEqual({});
});
