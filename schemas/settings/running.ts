import { z } from "zod";
import { choice, decimal, listOf, orNone, setting, text, wholeNumber } from "./define.ts";
import { SERVER_SETTINGS } from "./servers.ts";

export const RUNNING_SETTINGS = {
  data: setting({
    parser: text,
    default: "gleaner-data",
    placeholder: "DIR",
    help: "The project's folder",
    kept: "never",
    path: true,
  }),
  ...SERVER_SETTINGS,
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
  replication: setting({
    parser: orNone(wholeNumber(1, 16)),
    default: null,
    placeholder: "N",
    help: "Copies of each new topic on Kafka; three unless set, or one per broker where there are fewer",
    kept: "never",
  }),
  sessionSeconds: setting({
    parser: decimal(1, 1800),
    default: 6,
    placeholder: "N",
    help: "How long a worker may be silent before Kafka gives its partitions to another",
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
  webhook: setting({
    parser: orNone(
      z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).refine((url) => !/\/\/[^/]*@/.test(url), {
        error: "expected a URL with no user name or password",
      }),
    ),
    default: null,
    placeholder: "URL",
    help: "Post JSON here about finished or blocked sites and dead letters; never stored",
    kept: "never",
    secret: true,
  }),
  logLevel: setting({
    parser: choice(["debug", "info", "warn", "error"]),
    default: "info",
    placeholder: "LEVEL",
    help: "The least level to log; debug adds stack traces",
    kept: "never",
  }),
};

export const DASHBOARD_SETTINGS = {
  uiHost: setting({
    parser: text,
    default: "127.0.0.1",
    placeholder: "HOST",
    help: "Where the dashboard listens. Anywhere but on loopback it needs a token",
    kept: "never",
  }),
  uiPort: setting({
    parser: orNone(wholeNumber(0, 65_535)),
    default: null,
    placeholder: "PORT",
    help: "The dashboard's port. Unless set, 4536 or else any free one",
    kept: "never",
  }),
  uiNames: setting({
    parser: listOf(z.string().regex(/^[\w.-]+$/, { error: "expected host names, without scheme or port" })),
    default: [],
    placeholder: "NAME,...",
    help: "Other host names by which the dashboard is reached, as through a proxy. It then needs a token",
    kept: "never",
  }),
  uiToken: setting({
    parser: orNone(z.string().regex(/^[\w.~-]{16,}$/, { error: "expected at least 16 letters, digits or hyphens" })),
    default: null,
    placeholder: "TOKEN",
    help: "The dashboard's token. Where one is needed and none is set, a random one is printed",
    kept: "never",
    secret: true,
  }),
};
