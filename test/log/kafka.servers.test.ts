import { createServer } from "node:net";
import { expect, inject, test } from "vitest";
import { KafkaLog } from "../../connectors/log/kafka/kafka-log.ts";
import { Outage } from "../../schemas/errors.ts";
import { closedPort } from "../support/closed-port.ts";
import { listen } from "../support/sockets.ts";
import { logContract } from "./contract.ts";

logContract(() => () => new KafkaLog([inject("servers").kafka]));

test("a broker that is not there is an outage that names it", async () => {
  const address = `127.0.0.1:${await closedPort()}`;
  const log = new KafkaLog([address]);
  const error = await log.bounds(["any"]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Outage);
  expect(error.message).toContain(address);
  await log.close();
});

test("a dead broker among the bootstrap servers is skipped", async () => {
  const log = new KafkaLog([`127.0.0.1:${await closedPort()}`, inject("servers").kafka]);
  expect(await log.describeTopics(["absent"])).toEqual([]);
  await log.close();
});

test("a broker that accepts connections and never responds is skipped too", async () => {
  const hung = await listen(createServer((socket) => socket.on("error", () => {}).resume()));
  const log = new KafkaLog([`127.0.0.1:${hung}`, inject("servers").kafka]);
  expect(await log.describeTopics(["absent"])).toEqual([]);
  await log.close();
});
