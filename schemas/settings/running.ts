import { z } from "zod";
import { choice, listOf, orNone, setting, text, wholeNumber } from "./define.ts";

const broker = z.string().regex(/^[\w.-]+:\d{1,5}$/, { error: "expected host:port" });

const bucketUrl = z.string().regex(/^(s3:\/\/|https?:\/\/[^/@?#\s]+\/)[a-z0-9][a-z0-9.-]+\/?$/, {
  error:
    "expected s3://BUCKET or http(s)://HOST/BUCKET, with credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
});

export const RUNNING_SETTINGS = {
  data: setting({
    parser: text,
    default: "gleaner-data",
    placeholder: "DIR",
    help: "The project's folder",
    kept: "never",
    path: true,
  }),
  kafka: setting({
    parser: listOf(broker),
    default: [],
    placeholder: "host:port,...",
    help: "Keep the log on Kafka instead of in the data folder",
    kept: "folder",
  }),
  s3: setting({
    parser: orNone(bucketUrl),
    default: null,
    placeholder: "URL",
    help: "Keep blobs in s3://BUCKET or http(s)://HOST/BUCKET instead of in the data folder",
    kept: "folder",
  }),
  prefix: setting({
    parser: z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/, { error: "expected lower-case letters, digits and hyphens" }),
    default: "gleaner",
    placeholder: "NAME",
    help: "Names the project's topics, groups and S3 keys",
    kept: "folder",
  }),
  partitions: setting({
    parser: wholeNumber(1, 1024),
    default: 4,
    placeholder: "N",
    help: "Partitions of each topic of a new project on Kafka",
    kept: "never",
  }),
  workers: setting({
    parser: orNone(wholeNumber(1, 256)),
    default: null,
    placeholder: "N",
    help: "Threads for parsing, hashing and inference; one per core unless set",
    kept: "never",
  }),
  metricsHost: setting({
    parser: text,
    default: "127.0.0.1",
    placeholder: "HOST",
    help: "Where /metrics listens",
    kept: "never",
  }),
  metricsPort: setting({
    parser: orNone(wholeNumber(0, 65_535)),
    default: null,
    placeholder: "PORT",
    help: "The port of /metrics. Unless set, run takes 9464 and other commands serve none",
    kept: "never",
  }),
  logLevel: setting({
    parser: choice(["debug", "info", "warn", "error"]),
    default: "info",
    placeholder: "LEVEL",
    help: "The least level to log; debug adds stack traces",
    kept: "never",
  }),
};
