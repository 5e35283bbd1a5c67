import { networkInterfaces } from "node:os";

/** Whether this machine has an interface up besides loopback. A link-local address alone leads nowhere. */
export function networkIsUp(): boolean {
  return Object.values(networkInterfaces()).some((addresses) =>
    addresses?.some(({ internal, address }) => !internal && !/^(fe80:|169\.254\.)/i.test(address)),
  );
}
