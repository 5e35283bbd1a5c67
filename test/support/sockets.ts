import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

/** Gives a server a loopback port until the test ends. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Joins a client to a server, so that each ends with the other. Returns both sockets. */
export function splice(client, port, host = "127.0.0.1") {
  const pair = [client, connect(port, host)];
  for (const [one, other] of [pair, pair.toReversed()]) {
    one.on("error", () => {}).on("close", () => other.destroy());
    one.pipe(other);
  }
  return pair;
}
