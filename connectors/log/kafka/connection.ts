import { connect, isIP, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import kafkajs, { type Kafka } from "kafkajs";
import { messageOf, Outage, UserError } from "../../../schemas/errors.ts";
import type { KafkaAccess } from "./access.ts";

/** Failures that waiting will not cure, and what will. */
const REFUSALS: [RegExp, string][] = [
  [/INVALID_SESSION_TIMEOUT/, "Set --session-seconds within the brokers' group.min and group.max.session.timeout.ms."],
  [
    /SASL.*(authentication failed|mechanism)|UNSUPPORTED_SASL|ILLEGAL_SASL/i,
    "Check --kafka-sasl, --kafka-user and GLEANER_KAFKA_PASSWORD.",
  ],
  [/alert (bad certificate|certificate|unknown ca)/, "Check --kafka-cert and --kafka-key."],
  [/certificate/, "Check the broker's name, and give its authority's certificate in --kafka-ca."],
  [/AUTHORIZATION_FAILED|POLICY_VIOLATION/, "This lists the topics and groups that gleaner needs: gleaner topology"],
  [/INVALID_REPLICATION_FACTOR/, "Set --replication to no more than the number of brokers."],
];

/** All that a broker says to a client of another security protocol. */
const HANG_UP = /Closed connection|disconnected before secure|ECONNRESET/;

/** Just over kafkajs's limit on one request. Left alone, it would ask a broker that hangs again for each of its retries. */
const DEADLINE_MS = 31_000;

/** kafkajs goes on to the next of the given brokers only when a connection fails, and a broker that hangs accepts them. */
const GREETING_MS = 5000;

/** What a healthy cluster answers for a moment after a topic is created, or a group is first asked for. */
const SETTLING =
  /NOT_LEADER|LEADER_NOT_AVAILABLE|UNKNOWN_TOPIC_OR|OFFSET_NOT_AVAILABLE|GROUP_LOAD|COORDINATOR|find group coordinator/;
/** Short, since this wait cannot be told to stop. It is for commands, which wait out no outage. */
const SETTLE_MS = 5000;
const SETTLE_REST_MS = 100;

interface Client {
  connect(): Promise<void>;
}

interface Session<C> {
  client: C;
  connected: Promise<void>;
  sever(): void;
  /** Set by its first failure. */
  isSettling?: boolean;
}

/** The protocol's name for an error, from under kafkajs's wrappers. */
export function errorType(error: unknown): string {
  if (!(error instanceof Error)) return "";
  if ("type" in error && typeof error.type === "string") return error.type;
  return errorType("errors" in error && Array.isArray(error.errors) ? error.errors[0] : error.cause);
}

/**
 * A kafkajs client that connects on first use and is thrown away after any failure. A new one learns the cluster afresh,
 * which is the cure for a dead broker, a moved leader and a moved coordinator alike.
 */
export class Connection<C extends Client> {
  readonly #access: KafkaAccess;
  readonly #create: (kafka: Kafka) => C;
  #current: Session<C> | null = null;
  #closings = 0;
  #hasWorked = false;

  constructor(access: KafkaAccess, create: (kafka: Kafka) => C) {
    this.#access = access;
    this.#create = create;
  }

  async use<T>(action: (client: C) => Promise<T>): Promise<T> {
    const [closings, until] = [this.#closings, Date.now() + SETTLE_MS];
    for (;;) {
      const session = this.#session();
      try {
        return await this.#ask(session, action);
      } catch (error) {
        // The first failure cuts off the other requests in flight, so it speaks for them too.
        session.isSettling ??= SETTLING.test(`${errorType(error)} ${messageOf(error)}`);
        const isBrief = session.isSettling && Date.now() < until;
        if (isBrief) await sleep(SETTLE_REST_MS);
        if (!isBrief || this.#closings !== closings) throw this.#explain(error);
      }
    }
  }

  /** Requests in flight fail. */
  close(): void {
    this.#closings++;
    if (this.#current) this.#discard(this.#current);
  }

  #session(): Session<C> {
    if (!this.#current) {
      const { kafka, sever, greeted } = severableKafka(this.#access);
      const client = this.#create(kafka);
      this.#current = { client, connected: client.connect().then(greeted), sever };
    }
    return this.#current;
  }

  async #ask<T>(session: Session<C>, action: (client: C) => Promise<T>): Promise<T> {
    const deadline = setTimeout(() => this.#discard(session), DEADLINE_MS).unref();
    try {
      await session.connected;
      const result = await action(session.client);
      this.#hasWorked = true;
      return result;
    } catch (error) {
      this.#discard(session);
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  #discard(session: Session<C>): void {
    session.sever();
    if (this.#current === session) this.#current = null;
  }

  #explain(error: unknown): Error {
    const type = errorType(error);
    const message = messageOf(error);
    const address = this.#access.brokers.join(",");
    const refusal = REFUSALS.find(([pattern]) => pattern.test(`${type} ${message}`));
    if (refusal) return new UserError(`Kafka at ${address}: ${message}. ${refusal[1]}`, { cause: error });
    if (/TOO_LARGE/.test(type)) {
      return new UserError(`Kafka at ${address} refuses gleaner (${type}): ${message}`, { cause: error });
    }
    const hint = HANG_UP.test(message) && !this.#hasWorked ? " (if it runs, check --kafka-tls and --kafka-sasl)" : "";
    return new Outage("kafka", `Kafka at ${address}`, `${message}${hint}`, { cause: error });
  }
}

/** kafkajs's own `disconnect` waits for every long poll and for a broker that hangs, so its sockets are cut instead. */
function severableKafka({ brokers, tls, sasl }: KafkaAccess): { kafka: Kafka; sever(): void; greeted(): void } {
  const sockets = new Set<Socket>();
  let severed = false;
  let silenceMs = GREETING_MS;
  const cut = (socket: Socket): unknown => socket.on("error", () => {}).destroy(new Error("closed by gleaner"));
  const kafka = new kafkajs.Kafka({
    clientId: "gleaner",
    brokers,
    sasl,
    // Enough retries to try each broker. Longer waits belong to the runner, which can be told to stop.
    retry: { retries: brokers.length + 1, initialRetryTime: 25, maxRetryTime: 200 },
    connectionTimeout: 5000,
    logLevel: kafkajs.logLevel.NOTHING,
    socketFactory({ host, port, onConnect }) {
      const servername = isIP(host) ? undefined : host;
      const socket = tls
        ? connectTls({ host, port, servername, ...tls }, onConnect)
        : connect({ host, port }, onConnect);
      socket.setNoDelay(true).setKeepAlive(true, 60_000);
      socket
        .setTimeout(silenceMs)
        .on("timeout", () => socket.destroy(new Error(`no answer in ${GREETING_MS / 1000} s`)));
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
    greeted() {
      silenceMs = 0;
      for (const socket of sockets) socket.setTimeout(0);
    },
  };
}
