// Bundles the dashboard's page into dist/, so that nothing is fetched or compiled when it is served.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const BUNDLED = ["preact", "@dagrejs/dagre"];
const licenceOf = (name) => `${name}\n${readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url))}`;

await build({
  absWorkingDir: fileURLToPath(new URL("../dashboard/page", import.meta.url)),
  entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"],
  outdir: "../../dist/dashboard/page",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  footer: { js: `/*\n${BUNDLED.map(licenceOf).join("\n")}*/` },
  logLevel: "warning",
});
