import { expect, test } from "vitest";
import { openRegistry } from "../../connectors/registry/registry.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { closedPort } from "../support/closed-port.ts";
import { fromRoot, launch, serverProject } from "../support/gleaner.ts";
import { reply, startSite } from "../support/site.ts";
import { pythonWith, tool } from "../support/tools.ts";
import { gatedForums, startCluster, UNHURRIED } from "./cluster.ts";
import { relayTo } from "./relay.ts";

/** Apicurio Registry, through its Confluent-compatible API. It keeps schemas in memory. */
async function startRegistry() {
  const port = await closedPort();
  const options = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-Dquarkus.http.host=127.0.0.1"];
  const jar = tool("apicurio", "apicurio-registry-app-2.3.1.Final-runner.jar");
  launch("java", [...options, `-Dquarkus.http.port=${port}`, "-jar", jar]);
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  await expect.poll(async () => (await fetch(`${url}/subjects`)).status, { ...UNHURRIED, interval: 250 }).toBe(200);
  return url;
}

test("with a registry, which goes away for a while, Python seeds a crawl and reads its posts", async () => {
  const { PYTHONPATH } = pythonWith("confluent-kafka");
  const [url, web] = await Promise.all([startRegistry(), gatedForums({ sites: 3, threads: 12 })]);
  const registry = await relayTo(url);
  const cluster = startCluster({ GLEANER_REGISTRY: registry.url });
  const { operator, prefix } = cluster;
  const env = { ...operator.env, GLEANER_REGISTRY: url, PYTHONPATH };
  const succeeds = async (program, args, input) => {
    const { code, stdout, stderr } = await launch(program, args, { env, input }).ended;
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const python = (...args) => succeeds("python3", [fromRoot("test/cluster/client.py"), ...args]);

  await cluster.seed([web.urls[0]], "--allow-host", "127.0.0.2,127.0.0.3");
  const subjects = await (await fetch(`${url}/subjects`)).json();
  expect(subjects.sort()).toEqual(TOPIC_NAMES.map((topic) => `${prefix}.${topic}-value`).sort());
  const worker = await cluster.worker();
  await web.flow(8);
  registry.cut();
  await succeeds("kcat", ["-P", "-b", env.GLEANER_KAFKA, "-t", `${prefix}.seeds`], `{"url": "${web.urls[1]}"}\n`);
  await web.flow(40);
  await python("seed", web.urls[2]);
  await expect.poll(() => worker.metric('gleaner_outage{service="registry"}'), UNHURRIED).toBe(1);
  await registry.restore();
  await cluster.expectSameAs(web);

  const texts = (posts) => posts.map(({ id, text }) => `${id} ${text}`).sort();
  const pages = JSON.parse(await python("read", "posts", "36"));
  expect(texts(pages.flatMap(({ posts }) => posts))).toEqual(texts(web.expected.posts));

  const without = await serverProject({ GLEANER_PREFIX: prefix }).run("status");
  expect(without.stderr).toMatch(/was written with a schema registry.*--registry/);
  const plain = serverProject();
  await plain.ok("seed", web.urls[0]);
  expect((await plain.run("seed", web.urls[0], "--registry", url)).stderr).toMatch(/written without a schema registry/);
  const forgetful = await startSite({ "*": reply(404, { "content-type": "application/json" }, '{"message": "No"}') });
  expect((await operator.run("status", "--registry", forgetful.origin)).stderr).toMatch(/Is \S+ the registry that/);
});

test("a registry gets the credentials, and its refusal names their variable but not their value", async () => {
  const site = await startSite({
    "*": reply(401, { "content-type": "application/json" }, '{"message": "Unauthorized"}'),
  });
  const error = await openRegistry(site.origin, "ann:open:sesame")
    .idOf("a-value", { type: "record", name: "A", fields: [] })
    .catch((thrown) => thrown);
  expect(site.log[0].headers.authorization).toBe(`Basic ${btoa("ann:open:sesame")}`);
  expect(error.message).toMatch(/HTTP 401.*GLEANER_REGISTRY_AUTH/);
  expect(error.message).not.toContain("sesame");
});
