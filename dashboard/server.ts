import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf, messageOf, UserError } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import type { Project } from "../topology/project.ts";
import { Crew } from "./crew.ts";
import { admissionFor } from "./guard.ts";
import { Lanes } from "./lanes.ts";
import { createRoutes } from "./routes.ts";

const USUAL_PORT = 4536;

export interface Dashboard {
  /** With the token, where there is one. */
  url: string;
  /** Lets the work in flight of a crawl or replay that the page started finish. */
  close(): Promise<void>;
}

/** `given` must name the same project, since queries and jobs open it for themselves. */
export async function serveDashboard(project: Project, given: Partial<Settings>): Promise<Dashboard> {
  const settings = project.settings.state.current;
  const admission = admissionFor(settings);
  const [lanes, crew] = [new Lanes(given), new Crew(project, given)];
  const { fetch } = createRoutes({ project, given, lanes, crew }, admission);
  // A crawl in this process must keep Node's own Request and Response.
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  await listen(server, settings.uiHost, settings.uiPort);

  const { address, port } = server.address() as AddressInfo;
  const host = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : isIPv6(address) ? `[${address}]` : address;
  return {
    url: `http://${host}:${port}/${admission.token ? `?token=${admission.token}` : ""}`,
    async close() {
      server.close().closeAllConnections();
      await Promise.all([crew.stop(), lanes.close()]);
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
