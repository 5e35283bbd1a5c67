import { expect, inject, test } from "vitest";
import { startBrokers } from "./brokers.ts";
import { gatedForums, startCluster, UNHURRIED } from "./cluster.ts";
import { relayTo } from "./relay.ts";

test("a broker that is killed and restarted, and S3 away for a while, are waited out and change no row", async () => {
  const [[broker], web] = await Promise.all([startBrokers(1), gatedForums()]);
  const s3 = await relayTo(inject("servers").s3);
  const cluster = startCluster({}, { ...inject("servers"), kafka: broker.address(), s3: s3.url });
  await cluster.seed(web.urls);
  const worker = await cluster.worker();
  const faults = {
    kafka: [() => broker.stop("SIGKILL"), broker.start],
    s3: [s3.cut, s3.restore],
  };
  for (const [service, [harm, mend]] of Object.entries(faults)) {
    await web.flow(40);
    await harm();
    web.allow(20);
    const readiness = async () => (await worker.get("/readyz")).text();
    await expect.poll(readiness, UNHURRIED).toContain(`${service} cannot be reached`);
    expect((await worker.get("/healthz")).status).toBe(200);
    await mend();
    await worker.ready();
  }
  await cluster.expectSameAs(web);
  expect(worker.output.stderr).toMatch(/Kafka at \S+ is back/);
});
