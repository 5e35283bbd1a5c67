import { expect, test } from "vitest";
import { serverProject } from "../support/gleaner.ts";
import { projectWithModels } from "./models.ts";
import { useQdrant } from "./qdrant.ts";
import { named, startThreads } from "./threads.ts";

const getQdrant = useQdrant();

test("on Kafka and S3, a crawl with --qdrant can be searched by meaning", async () => {
  const { url, prefix } = await getQdrant();
  const project = await projectWithModels((variables) => serverProject({ ...variables, GLEANER_PREFIX: prefix }));
  await project.ok("crawl", ...(await startThreads()).seeds, "--rate", "0", "--qdrant", url);
  expect(named(await project.json("search", "diabetes")).sort()).toEqual(["1.1", "1.2"]);
});
