import fc from "fast-check";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { accessPolicy, guard } from "../../dashboard/guard.ts";
import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";

/** The guard alone, as a function from a request to a response: no socket is opened. */
function guarded(settings = {}) {
  const access = accessPolicy({ ...DEFAULT_SETTINGS, ...settings });
  const app = new Hono().use(guard(access)).all("*", (context) => context.text("in"));
  const ask = (headers, path = "/api/status", method = "GET") => app.request(path, { method, headers });
  return { ...access, ask, status: async (...request) => (await ask(...request)).status };
}

const host = "127.0.0.1:4536";

test.each(["127.0.0.1:4536", "localhost:9000", "LOCALHOST", "[::1]:4536", "127.0.0.2:1"])(
  "on loopback, %s is let in",
  async (host) => {
    expect(await guarded().status({ host })).toBe(200);
  },
);

test.each(["a.test", "127.0.0.1.a.test:4536", "localhost.a.test", "a.test@127.0.0.1", "192.0.2.1:4536", ""])(
  "on loopback, the host %j is refused",
  async (host) => {
    expect(await guarded().status({ host })).toBe(403);
  },
);

test("no foreign name is let in as Host or as Origin", async () => {
  const { status, token } = guarded({ uiHost: "0.0.0.0" });
  const authorization = `Bearer ${token}`;
  const isRefused = async (name) =>
    (await status({ host: name, authorization })) === 403 &&
    (await status({ host, authorization, origin: `http://${name}` })) === 403;
  await fc.assert(fc.asyncProperty(fc.domain(), isRefused), { seed: 1, numRuns: 50 });
});

test("a change needs the dashboard's own origin, port included", async () => {
  const post = (more) => guarded().status({ host, ...more }, "/api/seeds", "POST");
  expect(await post({ origin: `http://${host}` })).toBe(200);
  for (const more of [{}, { origin: "null" }, { origin: "http://127.0.0.1:8000" }]) expect(await post(more)).toBe(403);
});

test("another site may link to the page, and use nothing behind it", async () => {
  const { status } = guarded();
  expect(await status({ host, "sec-fetch-site": "cross-site" }, "/")).toBe(200);
  expect(await status({ host, "sec-fetch-site": "cross-site" }, "/download")).toBe(403);
  expect(await status({ host, "sec-fetch-site": "same-site" })).toBe(403);
});

test.each([{ uiHost: "0.0.0.0" }, { uiHost: "::" }, { uiHost: "192.0.2.1" }, { uiNames: ["proxy.test"] }])(
  "with %j every request needs the token",
  async (settings) => {
    const { token, status, ask } = guarded(settings);
    const host = settings.uiNames?.[0] ?? "192.0.2.1:4536";
    expect(token).toMatch(/^[\w-]{32}$/);
    for (const path of ["/", "/?token=wrong", "/main.js", `/api/status?token=${token}`]) {
      expect(await status({ host }, path)).toBe(401);
    }
    expect(await status({ host: "localhost" })).toBe(401);
    expect(await status({ host, authorization: `Bearer ${token}` })).toBe(200);
    const cookie = (await ask({ host }, `/?token=${token}`)).headers.get("set-cookie");
    expect(cookie).toContain("HttpOnly");
    expect(await status({ host, cookie: cookie.split(";")[0] })).toBe(200);
  },
);
