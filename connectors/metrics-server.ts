import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { collectDefaultMetrics } from "prom-client";
import { messageOf, UserError } from "../schemas/errors.ts";
import type { Metrics } from "./metrics.ts";

/** prom-client gauges named like counters, against Prometheus's rules. Each duplicates another metric. */
const MISNAMED = ["handles", "requests", "resources"].map((kind) => `nodejs_active_${kind}_total`);

/** `/healthz` checks that the process responds; `/readyz`, that it is in its groups and reaches its services. */
export async function serveMetrics(
  metrics: Metrics,
  host: string,
  port: number,
): Promise<{ url: string; close(): void }> {
  const { registry } = metrics;
  // At the default 10 ms, watching the event loop is most of what an idle worker does.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  const server = createServer(async (request, response) => {
    const send = (status: number, text: string, type = "text/plain"): unknown =>
      response.writeHead(status, { "content-type": type }).end(text);
    const path = request.url?.split("?")[0];
    if (path === "/metrics") return send(200, await registry.metrics(), registry.contentType);
    if (path === "/healthz") return send(200, "ok\n");
    if (path !== "/readyz") return send(404, "See /metrics, /healthz and /readyz\n");
    const problems = await problemsIn(metrics);
    return problems.length > 0 ? send(503, `${problems.join("\n")}\n`) : send(200, "ready\n");
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UserError(`/metrics cannot listen on ${host}:${port} (${messageOf(error)}). Set another --metrics-port.`);
  }
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}/metrics`,
    close: () => server.close().closeAllConnections(),
  };
}

async function problemsIn({ joined, outage }: Metrics): Promise<string[]> {
  const [groups, services] = await Promise.all([joined.get(), outage.get()]);
  return [
    ...services.values.filter(({ value }) => value > 0).map(({ labels }) => `${labels.service} cannot be reached`),
    ...groups.values.filter(({ value }) => value === 0).map(({ labels }) => `${labels.processor} is not in its group`),
  ];
}
