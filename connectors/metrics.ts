import { Counter, Gauge, Histogram, Registry } from "prom-client";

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
