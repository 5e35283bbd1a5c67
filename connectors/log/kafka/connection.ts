// A kafkajs client that connects on first use and is replaced after any failure. The new client loads fresh cluster
// metadata, and so recovers from a dead broker, a moved leader or a moved coordinator.
import { connect, isIP, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import kafkajs, { type Kafka } from "kafkajs";
import { messageOf, Outage, UserError } from "../../../schemas/errors.ts";
import type { KafkaAccess } from "./access.ts";

/** Errors that a retry cannot fix, each with advice for the user. */
const FATAL_ERRORS: [RegExp, string][] = [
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

/** A broker just closes the connection when the client uses the wrong security protocol. */
const DROPPED = /Closed connection|disconnected before secure|ECONNRESET/;

/** Just over kafkajs's request timeout. Without it, kafkajs would wait for a hung broker again on every retry. */
const DEADLINE_MS = 31_000;

/** kafkajs tries the next broker only when a connection fails, but a hung broker still accepts connections. */
const HANDSHAKE_MS = 5000;

/** Errors that a healthy cluster returns for a moment after a topic is created or a group is first used. */
const TRANSIENT =
  /NOT_LEADER|LEADER_NOT_AVAILABLE|UNKNOWN_TOPIC_OR|OFFSET_NOT_AVAILABLE|GROUP_LOAD|COORDINATOR|find group coordinator/;
/** How long those are retried, for commands that do not retry outages. Short, since it cannot be cancelled. */
const TRANSIENT_MS = 5000;
const RETRY_DELAY_MS = 100;

interface Client {
  connect(): Promise<void>;
}

interface Session<C> {
  client: C;
  connected: Promise<void>;
  destroy(): void;
  /** Whether its first failure was transient. */
  isTransient?: boolean;
}

/** The Kafka protocol's error name, unwrapped from kafkajs's errors. */
export function errorType(error: unknown): string {
  if (!(error instanceof Error)) return "";
  if ("type" in error && typeof error.type === "string") return error.type;
  return errorType("errors" in error && Array.isArray(error.errors) ? error.errors[0] : error.cause);
}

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
    const [closings, until] = [this.#closings, Date.now() + TRANSIENT_MS];
    for (;;) {
      const session = this.#session();
      try {
        return await this.#request(session, action);
      } catch (error) {
        // The first failure aborts the other requests in flight, so it decides whether they are retried too.
        session.isTransient ??= TRANSIENT.test(`${errorType(error)} ${messageOf(error)}`);
        const shouldRetry = session.isTransient && Date.now() < until;
        if (shouldRetry) await sleep(RETRY_DELAY_MS);
        if (!shouldRetry || this.#closings !== closings) throw this.#explain(error);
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
      const { kafka, destroy, onReady } = destroyableKafka(this.#access);
      const client = this.#create(kafka);
      this.#current = { client, connected: client.connect().then(onReady), destroy };
    }
    return this.#current;
  }

  async #request<T>(session: Session<C>, action: (client: C) => Promise<T>): Promise<T> {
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
    session.destroy();
    if (this.#current === session) this.#current = null;
  }

  #explain(error: unknown): Error {
    const type = errorType(error);
    const message = messageOf(error);
    const address = this.#access.brokers.join(",");
    const fatal = FATAL_ERRORS.find(([pattern]) => pattern.test(`${type} ${message}`));
    if (fatal) return new UserError(`Kafka at ${address}: ${message}. ${fatal[1]}`, { cause: error });
    if (/TOO_LARGE/.test(type)) {
      return new UserError(`Kafka at ${address} refuses gleaner (${type}): ${message}`, { cause: error });
    }
    const hint = DROPPED.test(message) && !this.#hasWorked ? " (if it runs, check --kafka-tls and --kafka-sasl)" : "";
    return new Outage("kafka", `Kafka at ${address}`, `${message}${hint}`, { cause: error });
  }
}

/** kafkajs's `disconnect` waits for long polls and hung brokers, so `destroy` closes the sockets directly. */
function destroyableKafka({ brokers, tls, sasl }: KafkaAccess): { kafka: Kafka; destroy(): void; onReady(): void } {
  const sockets = new Set<Socket>();
  let destroyed = false;
  let idleMs = HANDSHAKE_MS;
  const abort = (socket: Socket): unknown => socket.on("error", () => {}).destroy(new Error("closed by gleaner"));
  const kafka = new kafkajs.Kafka({
    clientId: "gleaner",
    brokers,
    sasl,
    // Enough retries to try each broker. The runner does the longer waits, because it can be cancelled.
    retry: { retries: brokers.length + 1, initialRetryTime: 25, maxRetryTime: 200 },
    connectionTimeout: 5000,
    logLevel: kafkajs.logLevel.NOTHING,
    socketFactory({ host, port, onConnect }) {
      const servername = isIP(host) ? undefined : host;
      const socket = tls
        ? connectTls({ host, port, servername, ...tls }, onConnect)
        : connect({ host, port }, onConnect);
      socket.setNoDelay(true).setKeepAlive(true, 60_000);
      socket.setTimeout(idleMs).on("timeout", () => socket.destroy(new Error(`no answer in ${HANDSHAKE_MS / 1000} s`)));
      sockets.add(socket.on("close", () => sockets.delete(socket)));
      if (destroyed) abort(socket);
      return socket;
    },
  });
  return {
    kafka,
    destroy() {
      destroyed = true;
      sockets.forEach(abort);
    },
    onReady() {
      idleMs = 0;
      for (const socket of sockets) socket.setTimeout(0);
    },
  };
}
