import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import kafkajs from "kafkajs";
import { expect, inject, onTestFinished, test } from "vitest";
import { certificate } from "../support/certificate.ts";
import { startForum } from "../support/forum.ts";
import { embeddedProject, serverProject } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { startBrokers } from "./brokers.ts";

const PASSWORD = "correct-horse-battery";

async function guardedBroker({ cert, both }) {
  const login = (module, rest = "") => `org.apache.kafka.common.security.${module}LoginModule required ${rest};`;
  const [broker] = await startBrokers(1, {
    listeners: ["SASL_SSL", "SSL"],
    formatting: ["--add-scram", `SCRAM-SHA-512=[name=gleaner,password=${PASSWORD}]`],
    more: {
      "ssl.keystore.type": "PEM",
      "ssl.keystore.location": both,
      "ssl.truststore.type": "PEM",
      "ssl.truststore.location": cert,
      "listener.name.ssl.ssl.client.auth": "required",
      "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
      "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
      "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login("scram.Scram"),
      "listener.name.sasl_ssl.plain.sasl.jaas.config": login("plain.Plain", `user_gleaner="${PASSWORD}"`),
      "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
      "super.users": "User:ANONYMOUS",
    },
  });
  const admin = new kafkajs.Kafka({ brokers: [broker.address()], logLevel: kafkajs.logLevel.NOTHING }).admin();
  await admin.connect();
  onTestFinished(() => admin.disconnect());
  // What docs/cluster.md says that gleaner needs where it may not create topics.
  const rights = { TOPIC: ["READ", "WRITE", "DESCRIBE_CONFIGS"], GROUP: ["READ"] };
  const acl = Object.entries(rights).flatMap(([type, operations]) =>
    operations.map((operation) => ({
      resourceType: kafkajs.AclResourceTypes[type],
      resourceName: "guarded.",
      resourcePatternType: kafkajs.ResourcePatternTypes.PREFIXED,
      principal: "User:gleaner",
      host: "*",
      operation: kafkajs.AclOperationTypes[operation],
      permissionType: kafkajs.AclPermissionTypes.ALLOW,
    })),
  );
  await admin.createAcls({ acl });
  return { broker, admin };
}

test("on a broker with TLS, SASL and ACLs, a crawl runs on topics made from gleaner topology", async () => {
  const pem = certificate();
  const { broker, admin } = await guardedBroker(pem);
  const forum = await startForum({ threads: 5 });
  const signingIn = {
    GLEANER_KAFKA_SASL: "scram-sha-512",
    GLEANER_KAFKA_USER: "gleaner",
    GLEANER_KAFKA_PASSWORD: PASSWORD,
  };
  const as = (variables, listener = "SASL_SSL") =>
    serverProject({ GLEANER_KAFKA: broker.address(listener), GLEANER_PREFIX: "guarded", ...variables });
  const project = as({ ...signingIn, GLEANER_KAFKA_CA: pem.cert });
  expect((await project.run("seed", forum.url())).stderr).toMatch(/gleaner needs: gleaner topology/);

  const plan = await project.json("topology", "--partitions", "3", "--replication", "1");
  const topics = plan.topics.map(({ name, partitions, replicationFactor, config }) => ({
    topic: name,
    numPartitions: partitions,
    replicationFactor,
    configEntries: Object.entries(config).map(([name, value]) => ({ name, value })),
  }));
  await admin.createTopics({ topics, waitForLeaders: false });
  await expect.poll(async () => (await admin.fetchTopicMetadata()).topics.length).toBeGreaterThanOrEqual(topics.length);
  const { code, stdout, stderr } = await project.run(
    "crawl",
    forum.url(),
    "--rate",
    "0",
    "--json",
    "--log-level",
    "debug",
  );
  expect([code, JSON.parse(stdout).sites]).toMatchObject([0, [{ posts: 15 }]]);
  const { groups } = await admin.listGroups();
  expect(plan.groups.map(({ name }) => name)).toEqual(expect.arrayContaining(groups.map(({ groupId }) => groupId)));
  const files = readdirSync(project.data, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const written = [
    stdout,
    stderr,
    ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")),
  ];
  expect(written.filter((text) => text.includes(PASSWORD))).toEqual([]);

  const trusting = { GLEANER_KAFKA_CA: pem.cert };
  await as({ ...signingIn, ...trusting, GLEANER_KAFKA_SASL: "plain" }).ok("status");
  await as({ ...trusting, GLEANER_KAFKA_CERT: pem.cert, GLEANER_KAFKA_KEY: pem.key }, "SSL").ok("status");
  const refusals = [
    [as({ ...signingIn, ...trusting, GLEANER_KAFKA_PASSWORD: "wrong-password" }), /GLEANER_KAFKA_PASSWORD/],
    [as({ ...signingIn, GLEANER_KAFKA_TLS: "true" }), /self-signed certificate.*--kafka-ca/],
    [as(trusting, "SSL"), /--kafka-cert/],
    [as({}), /--kafka-tls/],
  ];
  for (const [refused, advice] of refusals) {
    const { stderr } = await refused.run("status", "--log-level", "debug");
    expect(stderr).toMatch(advice);
    expect(stderr).not.toMatch(/wrong-password|correct-horse/);
  }
});

test.each([
  ["GLEANER_WEBHOOK", "hooks.example/T0/s3cr3t"],
  ["GLEANER_WEBHOOK", "https://ann:s3cr3t@hooks.example/"],
  ["GLEANER_REGISTRY_AUTH", "s3cr3t"],
  ["GLEANER_REGISTRY", "https://ann:s3cr3t@registry.example"],
  ["GLEANER_KAFKA_KEY", "-----BEGIN PRIVATE KEY----- s3cr3t"],
])("a bad %s is refused without being shown", async (variable, value) => {
  const { code, stderr } = await embeddedProject({ [variable]: value }).run("status");
  expect([code, stderr.includes(variable), stderr.includes("s3cr3t")]).toEqual([1, true, false]);
});

test.each([
  ["another server", ({ href }) => ({ GLEANER_S3: href })],
  ["s3://", ({ origin, pathname }) => ({ GLEANER_S3: `s3:/${pathname}`, AWS_ENDPOINT_URL_S3: origin })],
])("credentials for %s come from a profile", async (_, variables) => {
  const { s3, s3Credentials } = inject("servers");
  const file = join(scratch(), "credentials");
  const { accessKeyId, secretAccessKey } = s3Credentials;
  writeFileSync(file, `[crawler]\naws_access_key_id = ${accessKeyId}\naws_secret_access_key = ${secretAccessKey}\n`);
  const project = serverProject({
    ...variables(new URL(s3)),
    AWS_ACCESS_KEY_ID: "",
    AWS_SECRET_ACCESS_KEY: "",
    AWS_PROFILE: "crawler",
    AWS_SHARED_CREDENTIALS_FILE: file,
    AWS_EC2_METADATA_DISABLED: "true",
  });
  expect(await project.ok("seed", "http://127.0.0.1:1/")).toContain("Added 1 seed");
});
