import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Project } from "../project/open.ts";
import { codeOf, messageOf, UserError } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { accessPolicy } from "./guard.ts";
import { JobRunner } from "./job-runner.ts";
import { QueryPools } from "./query-pools.ts";
import { createRoutes } from "./routes.ts";

const USUAL_PORT = 4536;

export interface Dashboard {
  /** With the token, where there is one. */
  url: string;
  /** Lets the work in flight of a crawl or replay that the page started finish. */
  close(): Promise<void>;
}

/** `overrides` must name the same project, since queries and jobs open it for themselves. */
export async function serveDashboard(project: Project, overrides: Partial<Settings>): Promise<Dashboard> {
  const settings = project.settings.state.current;
  const access = accessPolicy(settings);
  const [queries, jobs] = [new QueryPools(overrides), new JobRunner(project, overrides)];
  const { fetch } = createRoutes({ project, overrides, queries, jobs }, access);
  // A crawl in this process must keep Node's own Request and Response.
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  await listen(server, settings.uiHost, settings.uiPort);

  const { address, port } = server.address() as AddressInfo;
  const host = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : isIPv6(address) ? `[${address}]` : address;
  return {
    url: `http://${host}:${port}/${access.token ? `?token=${access.token}` : ""}`,
    async close() {
      server.close().closeAllConnections();
      await Promise.all([jobs.stop(), queries.close()]);
    },
  };
}

async function listen(server: Server, host: string, port: number | null): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, host), "listening");
  } catch (error) {
    if (port === null && codeOf(error) === "EADDRINUSE") return listen(server, host, 0);
    throw new UserError(`The dashboard cannot listen (${messageOf(error)}). Set another --ui-host or --ui-port.`);
  }
}
