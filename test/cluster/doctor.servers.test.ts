import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { closedPort } from "../support/closed-port.ts";
import { embeddedProject, serverProject } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { reply, startSite } from "../support/site.ts";

async function examined(project, ...flags) {
  const { code, stdout, stderr } = await project.run("doctor", "--json", ...flags);
  expect(stderr).toBe("");
  const findings = JSON.parse(stdout).map(({ name, state, detail }) => [name, `${state}: ${detail}`]);
  return { code, ...Object.fromEntries(findings) };
}

const saying = (findings) =>
  Object.fromEntries(Object.entries(findings).map(([name, said]) => [name, expect.stringMatching(said)]));

test("before a first crawl, doctor passes, names a stray variable and a missing model, and creates nothing", async () => {
  const project = embeddedProject({ GLEANER_MAXPAGES: "5", GLEANER_MODELS: scratch() });
  expect(await examined(project)).toMatchObject({
    code: 0,
    ...saying({
      settings: /^warning: .*GLEANER_MAXPAGES/,
      libraries: /^ok/,
      browser: process.env.CI ? /^ok: .* starts/ : /^(ok|warning)/,
      project: /^ok: there is none yet/,
      "face model": /^warning: Images are not examined.*holds no opencv/,
    }),
  });
  expect(existsSync(project.data)).toBe(false);
  expect(await examined(project, "--rate", "fast")).toMatchObject({
    code: 1,
    ...saying({ settings: /^failed: --rate/ }),
  });
});

test("on servers, doctor finds the project, the absent worker, and a worker with another blob store", async () => {
  const project = serverProject();
  await project.ok("seed", "http://127.0.0.1:1/");
  expect(await examined(project, "--render", "never")).toMatchObject({
    code: 0,
    ...saying({ Kafka: /^ok/, project: /^warning: .*gleaner run intake$/, blobs: /^ok: .*deleted from/ }),
  });
  expect(await examined(project, "--s3", "none", "--render", "never")).toMatchObject({
    code: 1,
    ...saying({ blobs: /^failed: .*Set --s3/ }),
  });
});

test("doctor goes on past each service that fails, and says how to mend it", async () => {
  const [nobody, refusing, other] = [
    `127.0.0.1:${await closedPort()}`,
    await startSite({ "*": reply(401) }),
    await startSite(),
  ];
  const flags = ["--kafka", nobody, "--registry", other.origin, "--qdrant", refusing.origin, "--browser", "/absent"];
  expect(await examined(serverProject({ AWS_SECRET_ACCESS_KEY: "wrong" }), ...flags)).toMatchObject({
    code: 1,
    ...saying({
      Kafka: /^failed: .*cannot be reached.*Check --kafka/,
      registry: /^failed: .*Check --registry/,
      blobs: /^failed: .*AWS_SECRET_ACCESS_KEY/,
      browser: /^warning: .*absent is not a program. Install/,
      Qdrant: /^failed: .*QDRANT_API_KEY/,
    }),
  });
});
