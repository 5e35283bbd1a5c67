import { defineConfig } from "vitest/config";

const NEEDS_SERVERS = "test/**/*.servers.test.ts";

// `npm test` runs the tests of the project `embedded` that have no tag. `npm run test:all` runs every test.
const tags = [
  { name: "tools", description: "Needs a program or a model that scripts/set-up-tests.mjs installs" },
  { name: "slow", description: "Needs only Node, but takes too long for `npm test`" },
];

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: "embedded",
          tags,
          include: ["test/**/*.test.ts"],
          exclude: [NEEDS_SERVERS],
          testTimeout: 120_000,
        },
      },
      {
        test: {
          name: "servers",
          tags,
          include: [NEEDS_SERVERS],
          globalSetup: "test/support/start-servers.ts",
          testTimeout: 240_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
