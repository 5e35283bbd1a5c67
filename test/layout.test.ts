import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fromRoot } from "./support/gleaner.ts";

/** From the top down, as docs/architecture.md lists them. */
const LAYERS = [
  ...["cli", "library", "dashboard", "operations", "worker", "dataset", "project", "topology", "processors"],
  ...["extraction", "embedding", "fetching", "runtime", "seeds", "infra", "connectors", "schemas"],
];

const sources = new Map(
  LAYERS.flatMap((layer) => readdirSync(fromRoot(layer), { recursive: true }).map((name) => join(layer, name)))
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file, readFileSync(fromRoot(file), "utf8")]),
);

/** Imports of types count too, and so do dynamic ones. */
const importsOf = (file) =>
  [...sources.get(file).matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)].map(([, target]) =>
    join(dirname(file), target),
  );

const importsWhere = (test) =>
  [...sources.keys()].flatMap((from) =>
    importsOf(from)
      .filter((to) => test(from.split("/"), to.split("/")))
      .map((to) => `${from} → ${to}`),
  );

const filesWith = (pattern) => [...sources].flatMap(([file, text]) => (pattern.test(text) ? file : []));

test("every folder of source is a layer, and is on the map of the manual", () => {
  expect(JSON.parse(readFileSync(fromRoot("tsconfig.json"), "utf8")).include.toSorted()).toEqual(LAYERS.toSorted());
  const map = readFileSync(fromRoot("docs/architecture.md"), "utf8").split("## Folders")[1].split("\n## ")[0];
  expect([...map.matchAll(/^\| `(\w+)\/`/gm)].map(([, folder]) => folder)).toEqual(LAYERS);
});

test("imports run one way", () => {
  expect(importsWhere(() => true).length).toBeGreaterThan(100);
  expect(importsWhere((from, to) => LAYERS.indexOf(to[0]) < LAYERS.indexOf(from[0]))).toEqual([]);
});

test("no file imports itself through others", () => {
  const [cycles, done] = [[], new Set()];
  function visit(file, path) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" → "));
    else if (!done.has(file)) for (const target of importsOf(file)) visit(target, [...path, file]);
    done.add(file);
  }
  for (const file of sources.keys()) visit(file, []);
  expect(cycles).toEqual([]);
});

test("no processor imports another", () => {
  const isProcessor = (path) => path[0] === "processors" && path.length > 2;
  expect(importsWhere((from, to) => isProcessor(from) && isProcessor(to) && from[1] !== to[1])).toEqual([]);
});

test("the runtime knows nothing of HTTP or of the crawl's records", () => {
  const isCrawler = (to) => /^(connectors\/http\/|schemas\/records\/(crawl|links)|schemas\/url)/.test(to.join("/"));
  expect(importsWhere((from, to) => from[0] === "runtime" && isCrawler(to))).toEqual([]);
});

test("front ends run stages only through operations", () => {
  expect(filesWith(/\brunWorker\(/)).toEqual(["operations/context.ts", "worker/run.ts"]);
});

test("only the table of transitions changes a URL's state", () => {
  expect(filesWith(/UPDATE urls SET (?:(?!WHERE)[^;])*(\bstate =|\$\{[a-zA-Z_]+\} )/)).toEqual([
    "processors/frontier/state/url-transitions.ts",
  ]);
});
