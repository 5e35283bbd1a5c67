import { freePorts } from "../../infra/stack/ports.ts";

/** A loopback port on which nothing listens. */
export const closedPort = async () => (await freePorts(1))[0];
