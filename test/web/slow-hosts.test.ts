/** @module-tag slow */
import { expect, test } from "vitest";
import { startForum } from "../support/forum.ts";
import { embeddedProject, PATIENTLY } from "../support/gleaner.ts";
import { reply } from "../support/site.ts";

test("a host that hangs, one that names a date to come back, and one whose robots.txt is 503 hold up no other", async () => {
  const [slow, busy, closed, fast] = await Promise.all(
    [1, 2, 3, 4].map((number) => startForum({ threads: 8, host: `127.0.0.${number}` })),
  );
  const [slowHome, busyHome] = [slow.routes["/"], busy.routes["/"]];
  const hanging = [];
  slow.routes["/"] = (...exchange) => hanging.push(exchange);
  busy.routes["/"] = (...exchange) => {
    busy.routes["/"] = busyHome;
    const [date, later] = [0, 4000].map((ms) => new Date(1e12 + ms).toUTCString());
    reply(429, { date, "retry-after": later })(...exchange);
  };
  closed.routes["/robots.txt"] = reply(503);

  const seeds = [slow, busy, closed, fast].map((site) => site.url());
  const crawl = embeddedProject().start("crawl", ...seeds, "--rate", "0", "--retries", "1", "--json");
  await expect.poll(() => [fast.served().length, hanging.length], PATIENTLY).toEqual([8, 1]);
  reply(200, {}, slowHome)(...hanging[0]);
  const { code, stdout } = await crawl.ended;

  const complete = { state: "complete", pages: 8 };
  const unreachable = { state: "unreachable", trouble: { reason: "robots-unreachable" } };
  expect([code, JSON.parse(stdout).sites]).toMatchObject([3, [complete, complete, unreachable, complete]]);
  expect(closed.paths()).toEqual(["/robots.txt", "/robots.txt"]);
  const refused = busy.log.findIndex(({ path }) => path === "/");
  expect(busy.log[refused + 1].at - busy.log[refused].at).toBeGreaterThanOrEqual(3990);
});
