import { randomUUID } from "node:crypto";
import { expect, inject, test } from "vitest";
import { KafkaLog } from "../../connectors/log/kafka/kafka-log.ts";
import { testRuntime } from "../support/runtime.ts";
import { ECHO, echo, echoed, SOON, seeds, untilAborted } from "./echo.ts";

test("with offsets 0 and 2 done and 1 pending when the partition is revoked, its next owner handles 1", async () => {
  const prefix = `t${randomUUID()}`;
  const connect = () => testRuntime({ log: new KafkaLog([inject("servers").kafka]), prefix });
  const [first, second] = [await connect(), await connect()];
  await first.topics.append(seeds("a", "b", "c"));
  const stuck = first.start(
    ECHO,
    echo(([name], stopping) => name === "b" && untilAborted(stopping)),
  );
  await expect.poll(() => echoed(first), SOON).toEqual(["a", "c"]);

  const handled = [];
  second.start(
    ECHO,
    echo((names) => handled.push(...names)),
  );
  await expect.poll(() => second.topics.log.members([`${prefix}.echo`]), SOON).toEqual([2]);
  await stuck.stop();
  await expect.poll(() => second.committed(ECHO), SOON).toBe(3);
  expect(handled).toEqual(["b", "c"]);
});
