import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, inject, onTestFinished } from "vitest";
import { scratch } from "./scratch.ts";
import { hasShared, shared } from "./shared.ts";

export const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const MAIN = fromRoot("dist/cli/main.js");

export const PATIENTLY = { timeout: 90_000, interval: 25 };

/** Starts a program, which is killed if it outlives the test. `output` grows as it prints. */
export function launch(program, args, { env = {}, input = "", cwd = undefined } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GLEANER_(?!CACHE)/.test(name));
  const child = spawn(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended.catch(() => {});
  });
  return { child, output, ended };
}

/** The built command on a new, empty project. Models come from ../shared, and there are none where that is absent. */
export function embeddedProject(variables = {}) {
  const folder = scratch();
  const models = hasShared ? shared("models") : folder;
  return commandOn({ folder, env: { GLEANER_DATA: join(folder, "data"), GLEANER_MODELS: models, ...variables } });
}

/** Runs `main`, which is this build's command or a release's, on a project. */
export function commandOn({ folder, env }, main = MAIN) {
  const data = env.GLEANER_DATA;
  const start = (...args) => launch(process.execPath, [main, ...args], { env, cwd: folder });
  const run = (...args) => start(...args).ended;
  const ok = async (...args) => {
    const { code, stdout, stderr } = await run(...args);
    expect(code, `gleaner ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  };
  const rows = async (what, ...args) =>
    (await ok("export", what, ...args))
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    folder,
    data,
    env,
    start,
    run,
    ok,
    rows,
    json: async (...args) => JSON.parse(await ok(...args, "--json")),
    /** Everything that two runs over the same site must agree on. */
    dataset: async () => ({
      posts: (await rows("posts")).map(({ fetchedAt: _, ...row }) => row),
      images: await rows("images"),
      rejections: await rows("rejections"),
    }),
  };
}

/** The same on the test run's Kafka and S3, under a prefix of its own. Only for `*.servers.test.ts`. */
export function serverProject(variables = {}, { kafka, s3, s3Credentials } = inject("servers")) {
  return embeddedProject({
    GLEANER_KAFKA: kafka,
    GLEANER_S3: s3,
    GLEANER_PREFIX: `t${randomUUID().slice(0, 8)}`,
    GLEANER_PARTITIONS: "2",
    AWS_ACCESS_KEY_ID: s3Credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: s3Credentials.secretAccessKey,
    ...variables,
  });
}
