import { defineConfig } from "vitest/config";

const NEEDS_SERVERS = "test/**/*.servers.test.ts";

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "alone", include: ["test/**/*.test.ts"], exclude: [NEEDS_SERVERS], testTimeout: 120_000 } },
      {
        test: {
          name: "servers",
          include: [NEEDS_SERVERS],
          globalSetup: "test/support/start-servers.ts",
          testTimeout: 240_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
