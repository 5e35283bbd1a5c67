import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { freePorts } from "../../infra/stack/ports.ts";
import { STAGES } from "../../topology/graph.ts";
import { startForum } from "../support/forum.ts";
import { fromRoot, launch } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { tool } from "../support/tools.ts";
import { startCluster, UNHURRIED } from "./cluster.ts";

const read = (path) => readFileSync(fromRoot(path), "utf8");

async function succeeds(program, args, options) {
  const { code, stdout, stderr } = await launch(program, args, options).ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

test("promtool accepts the scrape config and the rules, and each alert fires on its trouble", async () => {
  await succeeds(tool("prometheus", "usr/bin/promtool"), [
    "check",
    "config",
    fromRoot("infra/prometheus/prometheus.yml"),
  ]);
  await succeeds(tool("prometheus", "usr/bin/promtool"), ["test", "rules", fromRoot("test/cluster/alerts.yml")]);
});

test("Prometheus scrapes a running crawl, and every query of the dashboard returns data", async () => {
  const forum = await startForum({ threads: 3000, pictures: 1 });
  const cluster = startCluster();
  await cluster.seed([forum.url()], "--rate", "20");
  const workers = await Promise.all([cluster.worker(), cluster.worker(["fetcher", "miner"])]);

  const folder = scratch();
  const config = parse(read("infra/prometheus/prometheus.yml"));
  config.global = { scrape_interval: "1s", evaluation_interval: "1s" };
  config.rule_files = config.rule_files.map((file) => fromRoot(`infra/prometheus/${file}`));
  const { dns_sd_configs: _, ...job } = config.scrape_configs[0];
  config.scrape_configs = [
    { ...job, static_configs: [{ targets: workers.map(({ address }) => new URL(address).host) }] },
  ];
  writeFileSync(join(folder, "prometheus.yml"), stringify(config));
  const address = `127.0.0.1:${await freePorts(1)}`;
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${address}`];
  launch(tool("prometheus", "usr/bin/prometheus"), flags, { cwd: folder });
  const values = async (query) => {
    const answer = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    return answer.data.result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
  };

  const patiently = { ...UNHURRIED, interval: 250 };
  await expect.poll(() => values('sum(up{job="gleaner"})'), patiently).toEqual([2]);
  const queries = JSON.parse(read("infra/grafana/dashboard.json")).panels.flatMap(({ targets }) => targets);
  expect(queries.length).toBeGreaterThan(10);
  for (const { expr } of queries) {
    const query = expr.replaceAll(/\$__(rate_interval|range)/g, "1m");
    await expect.poll(() => values(query), { ...patiently, message: expr }).not.toEqual([]);
  }
  await expect
    .poll(() => values('sum(rate(gleaner_records_out_total{topic="detections"}[1m])) > 0'), patiently)
    .not.toEqual([]);

  const input = await (await workers[0].get("/metrics")).text();
  await succeeds(tool("prometheus", "usr/bin/promtool"), ["check", "metrics"], { input });
  expect(input).not.toContain("127.0.0.1");
  for (const name of read("infra/prometheus/alerts.yml").match(/gleaner_\w+/g)) expect(input).toContain(`\n${name}{`);
});

test("the compose file is valid, publishes on loopback alone, and runs and scrapes every processor", async () => {
  const args = ["-f", fromRoot("infra/compose.yml"), "config", "--format", "json"];
  const { services } = JSON.parse(
    await succeeds(tool("docker-compose", "docker-compose"), args, { env: { CLUSTER_PASSWORD: "for the test" } }),
  );
  const ports = Object.values(services).flatMap(({ ports = [] }) => ports);
  expect(new Set(ports.map((port) => port.host_ip))).toEqual(new Set(["127.0.0.1"]));
  const workers = Object.entries(services).filter(([, { command }]) => command?.[0] === "run");
  expect(
    workers
      .flatMap(([, { command }]) => command.slice(1))
      .concat("notifier")
      .sort(),
  ).toEqual(STAGES.map(({ name }) => name).sort());
  const [{ names }] = parse(read("infra/prometheus/prometheus.yml")).scrape_configs[0].dns_sd_configs;
  expect(workers.map(([name]) => name).sort()).toEqual(names.sort());
});
