import { expect, test } from "vitest";
import { IN_MEMORY, openDatabase } from "../../connectors/sqlite.ts";
import { CATALOG_VIEW } from "../../dataset/catalog/catalog.ts";

test("finding the post that shows an image goes through no table, which would make every count quadratic", () => {
  const database = openDatabase(IN_MEMORY).exec(CATALOG_VIEW.tables);
  const steps = CATALOG_VIEW.open(database).sql("EXPLAIN QUERY PLAN SELECT * FROM kept_images WHERE image = 'x'").all();
  expect(steps.length).toBeGreaterThan(5);
  expect(steps.filter(({ detail }) => /^SCAN (?!used)/.test(detail))).toEqual([]);
});
