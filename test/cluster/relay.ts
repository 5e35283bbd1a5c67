import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";
import { splice } from "../support/sockets.ts";

/** Stands before a server on loopback, so that a test can take it away without costing it its memory. */
export async function relayTo(url) {
  const target = new URL(url);
  const sockets = new Set();
  const server = createServer((client) => {
    for (const socket of splice(client, Number(target.port), target.hostname)) {
      sockets.add(socket.on("close", () => sockets.delete(socket)));
    }
  });
  const listen = (port) => once(server.listen(port, "127.0.0.1"), "listening");
  const cut = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  await listen(0);
  onTestFinished(cut);
  const { port } = server.address();
  return { url: url.replace(`:${target.port}`, `:${port}`), cut, restore: () => listen(port) };
}
