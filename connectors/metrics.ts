import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { messageOf, UserError } from "../schemas/errors.ts";

/** Every label comes from a closed list: none holds a site or a URL. */
export class Metrics {
  readonly registry = new Registry();
  readonly recordsIn = this.#counter("records_in_total", "Records that a processor has finished", ["topic"]);
  readonly recordsOut = this.#counter("records_out_total", "Records that a processor has produced", ["topic"]);
  readonly rejections = this.#counter("rejections_total", "Things left out on purpose", ["reason"]);
  readonly errors = this.#counter("errors_total", "Failures: outage, retry or dead-letter", ["kind"]);
  readonly events = this.#counter("events_total", "What a processor counts for itself", ["event", "label"]);
  readonly latency = this.#histogram(
    "processing_seconds",
    "Time to process one batch",
    [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60],
  );
  readonly batchSize = this.#histogram("batch_records", "Records in one batch", [1, 2, 4, 8, 16, 32, 64, 256, 1024]);
  readonly lag = this.#gauge("lag_records", "Records that a processor has yet to finish", ["processor", "topic"]);
  readonly backPressure = this.#gauge("back_pressure", "1 while lag holds back the requests of this topic", ["topic"]);
  readonly joined = this.#gauge("joined", "1 while the processor is in its group, if only to stand by", ["processor"]);
  readonly partitions = this.#gauge("owned_partitions", "Partitions that this worker owns", ["processor"]);
  readonly assignments = this.#counter("claims_total", "Times that a processor has been assigned partitions", []);
  readonly outage = this.#gauge("outage", "1 while this worker waits for a service", ["service"]);

  #counter<L extends string>(name: string, help: string, labels: L[]): Counter<L | "processor"> {
    return new Counter({ ...this.#named(name, help), labelNames: ["processor" as const, ...labels] });
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram<"processor"> {
    return new Histogram({ ...this.#named(name, help), labelNames: ["processor"], buckets });
  }

  #gauge<L extends string>(name: string, help: string, labelNames: L[]): Gauge<L> {
    return new Gauge({ ...this.#named(name, help), labelNames });
  }

  #named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `gleaner_${name}`, help, registers: [this.registry] };
  }
}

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
