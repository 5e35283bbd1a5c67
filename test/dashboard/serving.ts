import { request } from "node:http";
import { expect } from "vitest";
import { PATIENTLY } from "../support/gleaner.ts";

/** Starts a command that serves the dashboard, and waits until it does. */
export async function serve(project, ...args) {
  const running = project.start(...args, "--ui-port", "0");
  await expect.poll(() => running.output.stderr, PATIENTLY).toContain("The dashboard is at");
  const printed = /The dashboard is at ([^"]+)/.exec(running.output.stderr)[1];
  const { origin } = new URL(printed);

  /** Not `fetch`, which sends no Host header but its own. */
  const send = (path, { method = "GET", headers = {}, body = undefined } = {}) =>
    new Promise((resolve, reject) => {
      request(origin + path, { method, headers }, (response) => {
        const whole = (chunks) => Buffer.concat(chunks);
        const answer = (bytes) => ({ status: response.statusCode, headers: response.headers, bytes, text: `${bytes}` });
        response.toArray().then(whole).then(answer).then(resolve, reject);
      })
        .on("error", reject)
        .end(body);
    });
  const get = async (name, parameters = {}) => {
    const { status, text } = await send(`/api/${name}?${new URLSearchParams(parameters)}`);
    expect(status, text).toBe(200);
    return JSON.parse(text);
  };
  return {
    ...running,
    printed,
    origin,
    send,
    get,
    post: (name, body = {}) =>
      send(`/api/${name}`, { method: "POST", headers: { origin }, body: JSON.stringify(body) }),
    /** Every row of a list, a slice at a time. */
    async all(name, parameters = {}) {
      const rows = [];
      for (let after = ""; after !== null; ) {
        const slice = await get(name, { ...parameters, after });
        rows.push(...slice.rows);
        after = slice.next;
      }
      return rows;
    },
    untilIdle: () =>
      expect.poll(async () => (await get("status")).isRunning, { ...PATIENTLY, interval: 200 }).toBe(false),
  };
}
