import { DEFAULT_SETTINGS } from "../../schemas/settings/index.ts";
import { provisioningPlan } from "../../topology/provisioning.ts";
import { type Flags, loadSettings } from "../input/settings.ts";
import { table } from "../output/format.ts";

/** It opens no project and asks no server. */
export async function topology(flags: Flags): Promise<void> {
  const plan = provisioningPlan({ ...DEFAULT_SETTINGS, ...(await loadSettings(flags)) });
  if (flags.json) return console.log(JSON.stringify(plan, null, 2));
  const topics = plan.topics.map(({ name, config, partitions, replicationFactor }) => [
    name,
    config["retention.ms"] === "-1" ? "for ever" : `${Number(config["retention.ms"]) / 60_000} min`,
    `${partitions}`,
    `${replicationFactor}`,
  ]);
  const groups = plan.groups.map(({ name, reads, mostWorkers }) => [name, reads.join(", "), `${mostWorkers}`]);
  const lines = [
    ...table([["topic", "kept", "partitions", "copies"], ...topics], 2),
    "",
    ...table([["group", "reads", "workers at most"], ...groups], 2),
    "",
    "--json adds each topic's configuration and schema.",
  ];
  console.log(lines.join("\n"));
}
