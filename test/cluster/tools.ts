import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findProgram } from "../../connectors/executable.ts";
import { freePorts } from "../../infra/stack/ports.ts";
import { cached } from "../search/python.ts";
import { launch } from "../support/gleaner.ts";
import { UNHURRIED } from "./cluster.ts";

function installed(name, steps) {
  return cached(name, (cwd) => {
    mkdirSync(cwd);
    steps((program, ...args) => execFileSync(program, args, { cwd, stdio: "pipe" }), cwd);
  });
}

/** `prometheus` or `promtool`. Debian's package is only unpacked, because installing it would start a service. */
export async function prometheusTool(name) {
  const unpack = (run, folder) => {
    try {
      run("apt-get", "download", "prometheus");
    } catch {
      run(...(process.getuid() === 0 ? [] : ["sudo", "-n"]), "apt-get", "update");
      run("apt-get", "download", "prometheus");
    }
    run("dpkg", "--extract", readdirSync(folder)[0], ".");
  };
  return findProgram([name], process.env) ?? join(await installed("prometheus", unpack), "usr/bin", name);
}

export async function dockerCompose() {
  const folder = await installed("docker-compose", (run, folder) => {
    run(
      "micromamba",
      "create",
      "-yq",
      "-p",
      join(folder, "env"),
      "--override-channels",
      "-c",
      "conda-forge",
      "docker-compose",
    );
    renameSync(join(folder, "env/bin/docker-compose"), join(folder, "docker-compose"));
    rmSync(join(folder, "env"), { recursive: true });
  });
  return join(folder, "docker-compose");
}

const APICURIO = "apicurio-registry-app-2.3.1.Final";

/** Apicurio Registry, through its Confluent-compatible API. It keeps schemas in memory. */
export async function startRegistry() {
  const folder = await installed(APICURIO, (run, folder) => {
    const artifact = "-Dartifact=io.apicurio:apicurio-registry-app:2.3.1.Final:tar.gz:all";
    run(
      "mvn",
      "-B",
      "-q",
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
      artifact,
      `-DoutputDirectory=${folder}`,
    );
    run("tar", "xzf", `${APICURIO}-all.tar.gz`);
    rmSync(join(folder, `${APICURIO}-all.tar.gz`));
  });
  const [port] = await freePorts(1);
  const options = [
    "-Xmx256m",
    "-XX:TieredStopAtLevel=1",
    "-Dquarkus.http.host=127.0.0.1",
    `-Dquarkus.http.port=${port}`,
  ];
  launch("java", [...options, "-jar", join(folder, `${APICURIO}-runner.jar`)]);
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  await expect.poll(async () => (await fetch(`${url}/subjects`)).status, { ...UNHURRIED, interval: 250 }).toBe(200);
  return url;
}
