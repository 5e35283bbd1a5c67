import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

/** `at` and `endedAt` are on the clock of `performance.now()`. `connection` is the client's port. */
export interface Logged {
  path: string;
  headers: IncomingHttpHeaders;
  connection?: number;
  at: number;
  endedAt?: number;
}

/** A handler that always gives one answer, which is HTML unless the headers say otherwise. */
export function reply(status: number, headers = {}, body: string | Buffer = ""): Handler {
  return (_, response) => response.writeHead(status, { "content-type": "text/html", ...headers }).end(body);
}

/**
 * A site on a loopback address (any 127.x.x.x), closed when the test ends. A route is a handler or a page's HTML, and
 * is found by path and query, then by path, then as `*`. Anything else is a 404. Routes may change while it runs.
 */
export async function startSite(routes: Record<string, Handler | string> = {}, { host = "127.0.0.1", port = 0 } = {}) {
  const log: Logged[] = [];
  const server = createServer((request, response) => {
    const path = request.url ?? "/";
    const { headers, socket } = request;
    const logged: Logged = { path, headers, connection: socket.remotePort, at: performance.now() };
    log.push(logged);
    response.on("close", () => {
      logged.endedAt = performance.now();
    });
    const route = routes[path] ?? routes[path.replace(/\?.*/, "")] ?? routes["*"] ?? reply(404);
    const handler =
      typeof route === "string" ? reply(200, { "content-type": "text/html; charset=utf-8" }, route) : route;
    handler(request, response);
  });
  await once(server.listen(port, host), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await close()));

  const bound = (server.address() as AddressInfo).port;
  const origin = `http://${host}:${bound}`;
  return {
    origin,
    port: bound,
    /** As `siteOf` names it. */
    site: `${host}:${bound}`,
    url: (path = "/") => origin + path,
    routes,
    log,
    paths: () => log.map(({ path }) => path),
    close,
  };
}
