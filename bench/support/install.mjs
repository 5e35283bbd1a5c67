// Installs the peers from their registries into gleaner's cache folder.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../dist/connectors/files.js";

const run = (program, args, cwd) => execFileSync(program, args, { cwd, stdio: ["ignore", 2, 2] });

function installOnce(name, packages, install) {
  const folder = join(cacheFolder(process.env), "peers", name);
  const stamp = join(folder, `installed ${packages.join(" ").replaceAll("/", "+")}`);
  if (existsSync(stamp)) return folder;
  mkdirSync(folder, { recursive: true });
  install(folder);
  writeFileSync(stamp, "");
  return folder;
}

const PYTHON_PEERS = {
  trafilatura: ["scrapy~=2.14.0", "trafilatura==2.2.0", "lxml_html_clean"],
  images: ["imagehash", "opencv-python-headless", "urllib3"],
  img2dataset: ["img2dataset"],
};

/** A Python that has one of these sets of packages. */
export function peerPython(name) {
  const packages = PYTHON_PEERS[name];
  const python = (folder) => join(folder, "bin", "python");
  return python(
    installOnce(name, packages, (folder) => {
      run("python3", ["-m", "venv", folder]);
      run(python(folder), ["-m", "pip", "install", "--quiet", ...packages]);
    }),
  );
}

/** A folder whose node_modules has these packages. */
export function nodeWith(name, ...packages) {
  return installOnce(name, packages, (folder) =>
    run("npm", ["install", "--silent", "--prefix", folder, ...packages], folder),
  );
}
