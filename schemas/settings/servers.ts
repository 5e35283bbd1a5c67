import { z } from "zod";
import { choice, listOf, orNone, type Setting, setting, text, toggle } from "./define.ts";

const broker = z.string().regex(/^[\w.-]+:\d{1,5}$/, { error: "expected host:port" });

const bucketUrl = z.string().regex(/^(s3:\/\/|https?:\/\/[^/@?#\s]+\/)[a-z0-9][a-z0-9.-]+\/?$/, {
  error:
    "expected s3://BUCKET or http(s)://HOST/BUCKET, with credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
});

const registryUrl = z.string().regex(/^https?:\/\/[^/@?#\s]+(\/[^@?#\s]*)?$/, {
  error: "expected http(s)://HOST:PORT, with any credentials in GLEANER_REGISTRY_AUTH",
});

function pemFile(help: string): Setting<string | null> {
  // Secret, because people paste the key itself where its path belongs.
  const parser = orNone(text.refine((path) => !path.includes("-----"), { error: "expected the path of a PEM file" }));
  return setting({ parser, default: null, placeholder: "FILE", help, kept: "folder", path: true, secret: true });
}

export const SERVER_SETTINGS = {
  kafka: setting({
    parser: listOf(broker),
    default: [],
    placeholder: "host:port,...",
    help: "Keep the log on Kafka instead of in the data folder",
    kept: "folder",
  }),
  kafkaTls: setting({
    parser: toggle,
    default: false,
    help: "Reach Kafka over TLS, as --kafka-ca and --kafka-cert also do",
    kept: "folder",
  }),
  kafkaCa: pemFile("Trust these certificates for Kafka instead of the usual authorities"),
  kafkaCert: pemFile("The client certificate to show Kafka"),
  kafkaKey: pemFile("The key of --kafka-cert"),
  kafkaSasl: setting({
    parser: orNone(choice(["plain", "scram-sha-256", "scram-sha-512"])),
    default: null,
    placeholder: "MECHANISM",
    help: "Sign in to Kafka with plain, scram-sha-256 or scram-sha-512",
    kept: "folder",
  }),
  kafkaUser: setting({
    parser: orNone(text),
    default: null,
    placeholder: "NAME",
    help: "The user of --kafka-sasl",
    kept: "folder",
  }),
  kafkaPassword: setting({
    parser: z.string({ error: "expected text" }).nullable(),
    default: null,
    placeholder: "TEXT",
    help: "That user's password, best given in GLEANER_KAFKA_PASSWORD; never stored",
    kept: "never",
    secret: true,
  }),
  registry: setting({
    parser: orNone(registryUrl),
    default: null,
    placeholder: "URL",
    help: "Keep schemas in this Confluent-compatible registry, and frame records its way",
    kept: "folder",
  }),
  registryAuth: setting({
    parser: orNone(z.string({ error: "expected text" }).includes(":", { error: "expected USER:PASSWORD" })),
    default: null,
    placeholder: "USER:PASSWORD",
    help: "The registry's credentials, best given in GLEANER_REGISTRY_AUTH; never stored",
    kept: "never",
    secret: true,
  }),
  s3: setting({
    parser: orNone(bucketUrl),
    default: null,
    placeholder: "URL",
    help: "Keep blobs in s3://BUCKET or http(s)://HOST/BUCKET instead of in the data folder",
    kept: "folder",
  }),
};

export const SERVER_SETTING_NAMES = Object.keys(SERVER_SETTINGS) as (keyof typeof SERVER_SETTINGS)[];
