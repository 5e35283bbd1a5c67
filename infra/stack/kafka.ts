import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findProgram } from "../../connectors/files.ts";
import { buildOnce, run } from "./install.ts";
import { LOOPBACK } from "./ports.ts";
import { logFile, type Machine, type Server, textOf } from "./server.ts";
import type { State } from "./state.ts";

const VERSION = "4.4.0";
const SLF4J_VERSION = "1.7.36";
const MIN_JAVA = 17;

const dependency = (group: string, artifact: string, version: string): string =>
  `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>gleaner</groupId><artifactId>local-kafka</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    ${dependency("org.apache.kafka", "kafka_2.13", VERSION)}
    ${dependency("org.slf4j", "slf4j-api", SLF4J_VERSION)}
    ${dependency("org.slf4j", "slf4j-simple", SLF4J_VERSION)}
  </dependencies>
</project>
`;

/** `log.dirs` is relative, so that storage can be formatted in one place and then moved to another. */
const properties = ({ ports }: State): string => `# Written again at every start.
process.roles=broker,controller
node.id=1
log.dirs=log
listeners=PLAINTEXT://${LOOPBACK}:${ports.kafka},CONTROLLER://${LOOPBACK}:${ports.controller}
advertised.listeners=PLAINTEXT://${LOOPBACK}:${ports.kafka},CONTROLLER://${LOOPBACK}:${ports.controller}
controller.listener.names=CONTROLLER
controller.quorum.bootstrap.servers=${LOOPBACK}:${ports.controller}
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
# A project may be idle for far longer than the default week, and should resume where it was.
offsets.retention.minutes=5256000
# The default takes a quarter of the heap.
log.cleaner.dedupe.buffer.size=16777216
`;

const JAVA_OPTIONS = [
  "-Xmx512m",
  "-XX:+ExitOnOutOfMemoryError",
  "-Djava.net.preferIPv4Stack=true",
  "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
  "-Dorg.slf4j.simpleLogger.showDateTime=true",
  "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ssXXX",
  // This logger announces that the broker is ready.
  "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
];

const installedIn = ({ cache }: Machine): string => join(cache, "servers", `kafka-${VERSION}`);
const configIn = (home: string): string => join(home, "server.properties");
const javaOf = ({ env }: Machine): string => (env.JAVA_HOME ? join(env.JAVA_HOME, "bin", "java") : "java");

/** The program and the first arguments that run a class of the installed Kafka. */
export function kafkaJava(machine: Machine): { program: string; args: string[] } {
  return { program: javaOf(machine), args: [...JAVA_OPTIONS, "-cp", join(installedIn(machine), "libs", "*")] };
}

async function missingJava(machine: Machine): Promise<string[]> {
  const java = javaOf(machine);
  const printed = await run("run Java", java, ["-version"], { env: machine.env }).catch(() => "");
  const version = /version "(?:1\.)?(\d+)/.exec(printed)?.[1];
  if (Number(version) >= MIN_JAVA) return [];
  return [
    `Kafka needs Java ${MIN_JAVA} or later, and \`${java}\` ${version ? `is version ${version}` : "was not found"}. ` +
      "Install it (`apt install default-jre-headless`, `brew install openjdk`) or point JAVA_HOME at it.",
  ];
}

async function download(folder: string, { env, log }: Machine): Promise<void> {
  log(`Downloading Apache Kafka ${VERSION} with Maven, once for this machine`);
  await writeFile(join(folder, "pom.xml"), POM);
  const goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";
  const args = [
    "--batch-mode",
    "--quiet",
    "--strict-checksums",
    goal,
    "-DoutputDirectory=libs",
    "-DincludeScope=runtime",
  ];
  await run("download Kafka", "mvn", args, { cwd: folder, env });
}

/** One Apache Kafka node that is both broker and KRaft controller. */
export const kafka: Server = {
  title: "Kafka",
  ports: ({ ports }) => [ports.kafka, ports.controller],
  signature: (home) => ["kafka.Kafka", configIn(home)],

  async missing(machine) {
    const java = await missingJava(machine);
    if (existsSync(installedIn(machine)) || findProgram(["mvn"], machine.env)) return java;
    return [
      ...java,
      "Maven downloads Kafka, and `mvn` was not found. Install it (`apt install maven`, `brew install maven`).",
    ];
  },

  async prepare(home, state, machine) {
    const { env } = machine;
    await buildOnce(installedIn(machine), (folder) => download(folder, machine));
    await writeFile(configIn(home), properties(state));
    const { program, args } = kafkaJava(machine);
    const format = ["kafka.tools.StorageTool", "format", "--standalone", "-t", randomUUID(), "-c", configIn(home)];
    const data = join(home, "data");
    await buildOnce(data, (cwd) =>
      run("format Kafka's storage", program, ["-XX:TieredStopAtLevel=1", ...args, ...format], { cwd, env }),
    );
    return { program, args, cwd: data, env };
  },

  // The port opens well before the broker serves on it.
  isReady: async (home) => textOf(logFile(home)).includes("Kafka Server started"),
};
