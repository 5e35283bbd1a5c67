import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fromRoot } from "./support/gleaner.ts";

const LAYERS = ["cli", "library", "dashboard", "dataset", "topology", "processors", "runtime", "connectors", "schemas"];

const imports = LAYERS.flatMap((layer) =>
  readdirSync(fromRoot(layer), { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => join(layer, name))
    .flatMap((file) =>
      [...readFileSync(fromRoot(file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, target]) => ({
        from: file.split("/"),
        to: join(dirname(file), target).split("/"),
      })),
    ),
);

const shown = (found) => found.map(({ from, to }) => `${from.join("/")} → ${to.join("/")}`);

test("imports run one way", () => {
  expect(imports.length).toBeGreaterThan(100);
  const upward = ({ from, to }) => LAYERS.includes(to[0]) && LAYERS.indexOf(to[0]) < LAYERS.indexOf(from[0]);
  expect(shown(imports.filter(upward))).toEqual([]);
});

test("no processor imports another", () => {
  const sideways = ({ from, to }) => from[0] === "processors" && to[0] === "processors" && from[1] !== to[1];
  expect(shown(imports.filter(sideways))).toEqual([]);
});
