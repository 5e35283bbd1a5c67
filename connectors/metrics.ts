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

export async function serveMetrics(
  { registry }: Metrics,
  host: string,
  port: number,
): Promise<{ url: string; close(): void }> {
  collectDefaultMetrics({ register: registry });
  const server = createServer(async (request, response) => {
    if (request.url?.split("?")[0] !== "/metrics") response.writeHead(404).end("See /metrics\n");
    else response.writeHead(200, { "content-type": registry.contentType }).end(await registry.metrics());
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
