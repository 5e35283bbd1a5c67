import { readFileSync } from "node:fs";
import { type ConnectionOptions, createSecureContext } from "node:tls";
import type { SASLOptions } from "kafkajs";
import { messageOf, UserError } from "../../../schemas/errors.ts";
import { flagName, type Settings } from "../../../schemas/settings/index.ts";

export interface KafkaAccess {
  brokers: string[];
  tls?: ConnectionOptions;
  sasl?: SASLOptions;
}

export function kafkaAccess(settings: Settings): KafkaAccess {
  return { brokers: settings.kafka, tls: tlsOf(settings), sasl: saslOf(settings) };
}

function tlsOf(settings: Settings): ConnectionOptions | undefined {
  const [ca, cert, key] = (["kafkaCa", "kafkaCert", "kafkaKey"] as const).map((name) => pemIn(settings[name], name));
  if (!settings.kafkaTls && !ca && !cert && !key) return undefined;
  if (!cert !== !key) throw new UserError("--kafka-cert and --kafka-key go together. Set both.");
  try {
    return { secureContext: createSecureContext({ ca, cert, key }) };
  } catch (error) {
    throw new UserError(`--kafka-cert and --kafka-key are no certificate and its plain key: ${messageOf(error)}`);
  }
}

function pemIn(file: string | null, name: string): string | undefined {
  if (!file) return undefined;
  try {
    const text = readFileSync(file, "utf8");
    if (!text.includes("-----BEGIN ")) throw new Error("it is not in PEM format");
    return text;
  } catch (error) {
    throw new UserError(`Cannot read --${flagName(name)} ${file}: ${messageOf(error)}`);
  }
}

function saslOf({ kafkaSasl, kafkaUser: username, kafkaPassword: password }: Settings): SASLOptions | undefined {
  if (!kafkaSasl && !username && !password) return undefined;
  if (kafkaSasl && username && password) return { mechanism: kafkaSasl, username, password } as SASLOptions;
  const missing = [!kafkaSasl && "--kafka-sasl", !username && "--kafka-user", !password && "GLEANER_KAFKA_PASSWORD"];
  throw new UserError(`Signing in to Kafka also needs ${missing.filter(Boolean).join(" and ")}.`);
}
