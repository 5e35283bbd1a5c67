import { expect, test, vi } from "vitest";
import { Connection } from "../../connectors/log/kafka/connection.ts";
import { Outage } from "../../schemas/errors.ts";

const connection = () => new Connection({ brokers: ["127.0.0.1:1"] }, () => ({ connect: async () => {} }));
const failingOnce = (type) =>
  vi
    .fn()
    .mockRejectedValueOnce(Object.assign(new Error("failed"), { type }))
    .mockResolvedValue("response");

test.each(["NOT_LEADER_FOR_PARTITION", "GROUP_LOAD_IN_PROGRESS"])(
  "%s is transient, so its request and the one that it aborted are both retried",
  async (type) => {
    const shared = connection();
    expect(await Promise.all([shared.use(failingOnce(type)), shared.use(failingOnce(""))])).toEqual([
      "response",
      "response",
    ]);
  },
);

test("any other failure is an outage at once, and a connection that was closed does not retry", async () => {
  const shared = connection();
  const error = await shared.use(failingOnce("")).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Outage);
  expect(error).toMatchObject({ service: "kafka", message: "Kafka at 127.0.0.1:1 cannot be reached: failed" });
  const pending = shared.use(failingOnce("NOT_LEADER_FOR_PARTITION"));
  shared.close();
  await expect(pending).rejects.toThrow(Outage);
});
