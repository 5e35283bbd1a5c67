import { connect, type Socket } from "node:net";
import kafkajs, { type Kafka } from "kafkajs";
import { messageOf, Outage, UserError } from "../../../schemas/errors.ts";

interface Client {
  connect(): Promise<void>;
}

/** The protocol's name for an error, from under kafkajs's wrappers. */
export function errorType(error: unknown): string {
  if (!(error instanceof Error)) return "";
  return "type" in error && typeof error.type === "string" ? error.type : errorType(error.cause);
}

/**
 * A kafkajs client that connects on first use and is thrown away after any failure. A new one learns the cluster afresh,
 * which is the cure for a dead broker, a moved leader and a moved coordinator alike.
 */
export class Connection<C extends Client> {
  readonly #brokers: string[];
  readonly #create: (kafka: Kafka) => C;
  #current: { client: C; connected: Promise<void>; sever(): void } | null = null;

  constructor(brokers: string[], create: (kafka: Kafka) => C) {
    this.#brokers = brokers;
    this.#create = create;
  }

  async use<T>(action: (client: C) => Promise<T>): Promise<T> {
    if (!this.#current) {
      const { kafka, sever } = severableKafka(this.#brokers);
      const client = this.#create(kafka);
      this.#current = { client, connected: client.connect(), sever };
    }
    const current = this.#current;
    try {
      await current.connected;
      return await action(current.client);
    } catch (error) {
      if (this.#current === current) this.close();
      throw this.#explain(error);
    }
  }

  /** Requests in flight fail. */
  close(): void {
    this.#current?.sever();
    this.#current = null;
  }

  #explain(error: unknown): Error {
    const type = errorType(error);
    const message = messageOf(error);
    const address = this.#brokers.join(",");
    if (/AUTHORIZATION_FAILED|POLICY_VIOLATION|INVALID_REPLICATION_FACTOR|TOO_LARGE/.test(type)) {
      return new UserError(`Kafka at ${address} refuses gleaner (${type}): ${message}`, { cause: error });
    }
    return new Outage(`Kafka at ${address} cannot be reached: ${message}`, { cause: error });
  }
}

/** kafkajs's own `disconnect` waits for every long poll and for a broker that hangs, so its sockets are cut instead. */
function severableKafka(brokers: string[]): { kafka: Kafka; sever(): void } {
  const sockets = new Set<Socket>();
  let severed = false;
  const cut = (socket: Socket): unknown => socket.on("error", () => {}).destroy(new Error("closed by gleaner"));
  const kafka = new kafkajs.Kafka({
    clientId: "gleaner",
    brokers,
    // Enough retries to try each broker. Longer waits belong to the runner, which can be told to stop.
    retry: { retries: brokers.length + 1, initialRetryTime: 25, maxRetryTime: 200 },
    connectionTimeout: 5000,
    logLevel: kafkajs.logLevel.NOTHING,
    socketFactory({ host, port, onConnect }) {
      const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 }, onConnect);
      sockets.add(socket.on("close", () => sockets.delete(socket)));
      if (severed) cut(socket);
      return socket;
    },
  });
  return {
    kafka,
    sever() {
      severed = true;
      sockets.forEach(cut);
    },
  };
}
