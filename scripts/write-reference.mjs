// Writes the pages of docs/reference from the code. With --check it writes nothing, and fails if one is out of date.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Metrics } from "../dist/connectors/metrics.js";
import { CATALOG_VIEW } from "../dist/dataset/catalog/catalog.js";
import { WORD_INDEX } from "../dist/dataset/search/words.js";
import { FRONTIER_VIEW } from "../dist/processors/frontier/fold/view.js";
import { ANNOUNCED_VIEW } from "../dist/processors/frontier/status.js";
import { settingsView } from "../dist/runtime/state/settings.js";
import { REASONS } from "../dist/schemas/reasons.js";
import { shownDefault } from "../dist/schemas/settings/define.js";
import { flagName, SETTING_LIST } from "../dist/schemas/settings/index.js";
import { TOPICS } from "../dist/schemas/topics.js";
import { STAGES } from "../dist/topology/graph.js";

const code = (text) => `\`${text}\``;
const codes = (texts) => texts.map(code).join(", ");
const row = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head, rows) => [row(head), row(head.map(() => "---")), ...rows.map(row)].join("\n");
const page = (title, ...parts) =>
  `${[`# ${title}`, "<!-- Written by `npm run reference`. -->", ...parts].join("\n\n")}\n`;

function settingsKept(place) {
  const rows = SETTING_LIST.filter(([, { kept }]) => kept === place).map(([name, setting]) => {
    const fallback = shownDefault(setting);
    const notes = [setting.help, setting.replay && `Applied to stored data by ${code(`replay ${setting.replay}`)}`];
    const flag = `--${flagName(name)} ${setting.placeholder ?? ""}`.trim();
    return [
      codes([flag, ...(setting.fromFile ? [`--${flagName(name)}-file FILE`] : [])]),
      fallback && code(fallback),
      notes.filter(Boolean).join(". "),
    ];
  });
  return table(["Flag", "Default", "Meaning"], rows);
}

function typeName(type) {
  if (typeof type === "string") return type;
  if (Array.isArray(type)) return `${typeName(type[1])}?`;
  if (type.type === "array") return `${typeName(type.items)}[]`;
  if (type.type === "map") return `map of ${typeName(type.values)}`;
  return type.logicalType ?? type.name.split(".").at(-1);
}

function recordsIn(type, found = new Map()) {
  if (type.type === "record") found.set(typeName(type), type.fields);
  const inner = Array.isArray(type)
    ? type
    : [type.items, type.values, ...(type.fields ?? []).map((field) => field.type)];
  for (const each of inner) if (each) recordsIn(each, found);
  return found;
}

const stageViews = STAGES.flatMap(({ implementation }) => Object.values(implementation.views ?? {}));
const views = new Set([...stageViews, FRONTIER_VIEW, ANNOUNCED_VIEW, CATALOG_VIEW, WORD_INDEX, settingsView({})]);
const viewsOf = (topic) => [...views].filter(({ topics }) => topics.includes(topic)).map(({ name }) => name);
const stagesWith = (side, topic) => STAGES.filter((stage) => stage[side].includes(topic)).map(({ name }) => name);
const OTHER_WRITERS = {
  settings: ["commands"],
  seeds: ["commands", "any producer"],
  "crawl-events": ["commands"],
  pages: ["`import`"],
  "dead-letters": ["every stage"],
};
const node = (name) => name.replaceAll("-", "_");
const edges = STAGES.flatMap(({ name, inputs, outputs }) => [
  ...inputs.map((topic) => `  t_${node(topic)}([${topic}]) --> ${node(name)}[${name}]`),
  ...outputs
    .filter((topic) => topic !== "rejections")
    .map((topic) => `  ${node(name)} --> t_${node(topic)}([${topic}])`),
]);

const PAGES = {
  settings: page(
    "Settings",
    "Each setting is a flag (`--max-pages 50`), a variable (`GLEANER_MAX_PAGES=50`) and a key of the YAML or JSON file that\n" +
      "`--config` or `GLEANER_CONFIG` names (`max-pages: 50`), and they win in that order. A setting left out keeps its stored\n" +
      'value; `none` clears a limit, and `""` a list. A switch is turned off by `--no-` before its name. Models and local\n' +
      "servers are downloaded into `GLEANER_CACHE`, by default `~/.cache/gleaner`.",
    "## Stored with the project",
    "They are on the `settings` topic, so a change reaches every worker.",
    settingsKept("project"),
    "## Stored in the data folder",
    settingsKept("folder"),
    "## Never stored",
    settingsKept("never"),
  ),
  topics: page(
    "Topics and records",
    "Boxes are processors. Edges to `rejections` and `dead-letters` are left out, and every worker follows `settings`.",
    ["```mermaid", "flowchart TD", ...edges, "```"].join("\n"),
    "A topic's full name is `<prefix>.<name>`, and a processor's consumer group is `<prefix>.<processor>`.\n" +
      "Records about one site, page or image share a partition; `schemas/topics.ts` has each topic's key. On Kafka a key\n" +
      "ends in `#` and a unique suffix, so that `forget` can remove single records by compaction.",
    table(
      ["Topic", "Record", "Kept", "Partitions", "Written by", "Read by", "Views"],
      Object.entries(TOPICS).map(([name, { schema, shortRetention, single }]) => [
        code(name),
        typeName(schema.json),
        shortRetention ? "an hour" : "for ever",
        single ? 1 : code("--partitions"),
        [...stagesWith("outputs", name), ...(OTHER_WRITERS[name] ?? [])].join(", "),
        stagesWith("inputs", name).join(", "),
        viewsOf(name).join(", "),
      ]),
    ),
    "## Records",
    "`?` marks a field that may be null. The comments in `schemas/records/` say what each field means.",
    table(
      ["Record", "Fields"],
      [...Object.values(TOPICS).reduce((found, { schema }) => recordsIn(schema.json, found), new Map())].map(
        ([name, fields]) => [name, fields.map((field) => `${code(field.name)} ${typeName(field.type)}`).join(", ")],
      ),
    ),
  ),
  metrics: page(
    "Metrics",
    "`/metrics` has these beside prom-client's own `process_*` and `nodejs_*` series.",
    table(
      ["Name", "Type", "Labels", "Meaning"],
      new Metrics().registry
        .getMetricsAsArray()
        .map(({ name, type, labelNames, help }) => [code(name), type, codes(labelNames), help]),
    ),
  ),
  reasons: page(
    "Reasons for leaving something out",
    "The same word appears in the summary, in `export rejections` and in `gleaner_rejections_total`.",
    table(
      ["Reason", "Meaning"],
      Object.entries(REASONS).map(([reason, meaning]) => [code(reason), meaning]),
    ),
  ),
};

const folder = new URL("../docs/reference/", import.meta.url);
for (const [name, text] of Object.entries(PAGES)) {
  const file = new URL(`${name}.md`, folder);
  if (!process.argv.includes("--check")) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, text);
  } else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
    console.error(`docs/reference/${name}.md is out of date. Run: npm run reference`);
    process.exitCode = 1;
  }
}
