// Installs everything that `npm run test:all` needs besides Node, so that no test has to. Programs come from Debian's
// packages. Each other tool is built once in gleaner's cache folder, and linked where test/support/tools.ts finds it.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cacheFolder, findProgram } from "../dist/connectors/files.js";
import { obtain } from "../dist/connectors/models/store.js";
import { obtainTextModel } from "../dist/embedding/models.js";
import { buildOnce } from "../dist/infra/stack/install.js";
import { idOf } from "../dist/schemas/ids.js";

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const LINKS = fromRoot("node_modules/.cache/test-tools");
const cache = cacheFolder(process.env);
const hub = { folder: null, cache, env: process.env };

/** Each program that the tests call, and the Debian package that has it. */
const PROGRAMS = {
  chromium: "chromium",
  java: "default-jre-headless",
  kcat: "kcat",
  mvn: "maven",
  openssl: "openssl",
  pip3: "python3-pip",
  script: "bsdutils",
  wget: "wget",
};

const PYTHON_PACKAGES = {
  readers: "pyarrow==27.0.0 duckdb==2.0.1 datasets==5.2.0 webdataset==1.0.2 warcio==1.8.2 pillow==13.0.0",
  qdrant: "qdrant-client==1.21.0",
  "confluent-kafka": "confluent-kafka[avro]==2.12.0",
  onnx: "onnx==1.19.1 safetensors==0.6.2",
  ...(process.env.GLEANER_TEST_SOFTWARE && { machina: "django-machina==1.3.1 django==4.2.*" }),
};

const PIP_FLAGS = ["--quiet", "--no-warn-conflicts", "--target", "."];

const RESNET_FILES = [
  {
    repository: "timm/resnet18.a1_in1k",
    path: "model.safetensors",
    sha256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
  },
  {
    repository: "microsoft/resnet-50",
    path: "config.json",
    sha256: "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e",
  },
];

const run = (command, options) =>
  execFileSync(command[0], command.slice(1), { stdio: ["ignore", "pipe", "inherit"], maxBuffer: 2 ** 28, ...options });

function aptGet(...args) {
  const sudo = process.getuid() === 0 ? [] : ["sudo"];
  run([...sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-y", "-qq", ...args]);
}

function installPrograms() {
  const isMissing = (program) => !findProgram([program], process.env);
  if (isMissing("micromamba")) throw new Error("Install micromamba first: https://mamba.readthedocs.io");
  const missing = Object.keys(PROGRAMS).filter(isMissing);
  if (missing.length === 0) return;
  if (isMissing("apt-get")) throw new Error(`Install these programs first: ${missing.join(", ")}`);
  console.log(`Installing ${missing.join(", ")}`);
  aptGet("update");
  aptGet("install", ...missing.map((program) => PROGRAMS[program]));
}

/** Has `build` fill a folder, unless this version of the tool is cached. */
async function install(name, version, build) {
  const folder = join(cache, "test-tools", `${name}-${idOf(version).slice(0, 12)}`);
  await buildOnce(folder, async (cwd) => {
    console.log(`Installing ${name}`);
    await build((command, options) => run(command, { cwd, ...options }), cwd);
  });
  symlinkSync(folder, join(LINKS, name));
}

async function installTools() {
  const python = run(["python3", "--version"]).toString();
  for (const [name, packages] of Object.entries(PYTHON_PACKAGES)) {
    await install(`python-${name}`, python + packages, (run) =>
      run(["python3", "-m", "pip", "install", ...PIP_FLAGS, ...packages.split(" ")]),
    );
  }

  await obtainTextModel(hub);
  const script = fromRoot("test/search/two_towers.py");
  await install("two-towers", readFileSync(script, "utf8"), async (run) => {
    const files = await Promise.all(RESNET_FILES.map((file) => obtain(file, hub)));
    run(["python3", script, ...files, "."], { env: { ...process.env, PYTHONPATH: join(LINKS, "python-onnx") } });
  });

  // The package is only unpacked, because installing it would start a service.
  await install("prometheus", "debian", (run, folder) => {
    aptGet("update");
    run(["apt-get", "download", "prometheus"]);
    run(["dpkg", "--extract", readdirSync(folder)[0], "."]);
  });

  await install("docker-compose", "conda-forge", (run, folder) => {
    const prefix = join(folder, "env");
    run(["micromamba", "create", "-yq", "-p", prefix, "--override-channels", "-c", "conda-forge", "docker-compose"]);
    renameSync(join(prefix, "bin/docker-compose"), join(folder, "docker-compose"));
    rmSync(prefix, { recursive: true });
  });

  const apicurio = "io.apicurio:apicurio-registry-app:2.3.1.Final:tar.gz:all";
  await install("apicurio", apicurio, (run, folder) => {
    const copy = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";
    run(["mvn", "-B", "-q", copy, `-Dartifact=${apicurio}`, `-DoutputDirectory=${folder}`]);
    const [archive] = readdirSync(folder);
    run(["tar", "xzf", archive]);
    rmSync(join(folder, archive));
  });

  // Each release is built from this repository's history, with its own lock file.
  for (const commit of Object.values(JSON.parse(readFileSync(fromRoot("test/releases/commits.json"), "utf8")))) {
    await install(`release-${commit}`, process.version, (run) => {
      run(["tar", "x"], { input: run(["git", "archive", commit], { cwd: fromRoot("") }), stdio: "pipe" });
      // Where SQLite has to be compiled, this takes a fifth of the time.
      const env = { ...process.env, CFLAGS: "-O0", CXXFLAGS: "-O0", ONNXRUNTIME_NODE_INSTALL: "skip" };
      run(["npm", "ci", "--loglevel=error"], { env });
    });
  }
}

rmSync(LINKS, { recursive: true, force: true });
mkdirSync(LINKS, { recursive: true });
installPrograms();
await installTools();
