import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { UserError } from "../../schemas/errors.ts";

export const LOOPBACK = "127.0.0.1";

/** Below the ephemeral range, where an outgoing connection could take our port while the stack is down. */
const [LOWEST, HIGHEST] = [20_000, 30_000];

export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  for (let tries = 0; tries < 1000; tries++) {
    const port = randomInt(LOWEST, HIGHEST);
    if (await isFree(port)) ports.add(port);
    if (ports.size === count) return [...ports];
  }
  throw new UserError(`Found no free port on ${LOOPBACK} from ${LOWEST} to ${HIGHEST}`);
}
