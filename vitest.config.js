import { defineConfig } from "vitest/config";

/** These would take `npm test` past three minutes, so they run with the features' tests. */
const SLOW = [
  "test/compatibility/*.test.ts",
  "test/host/local-host.test.ts",
  "test/cli/local.test.ts",
  "test/service/cpu.test.ts",
];

/** These change something that the whole process has: its telemetry, its function app or its time zone. */
const ALONE = ["test/service/telemetry.test.ts", "test/host/function-app.test.ts", "test/sandbox/date*.test.ts"];

/** Each of these fills the machine by itself, or needs its hosts to answer within real seconds. */
const HEAVY_FAULTS = ["test/faults/{simulation,hostile,processes,two-hosts,watches,azurite}.test.ts"];

const OTHER_SUITES = ["browser", "deploy", "docs", "faults", "features", "load"].map((name) => `test/${name}/**`);

/**
 * A process runs one file after another, so it loads the service only once, and one Azurite serves them all. Each file
 * still has its own host and its own storage account.
 */
const SHARING = { isolate: false, globalSetup: "test/support/shared-azurite.js" };

const project = (name, include, options) => ({ extends: true, test: { name, include, ...options } });

export default defineConfig({
  test: {
    projects: [
      project("main", ["test/**/*.test.ts"], { exclude: [...OTHER_SUITES, ...SLOW, ...ALONE], ...SHARING }),
      project("alone", ALONE),
      project("features", ["test/{docs,features}/*.test.ts", ...SLOW], SHARING),
      project("load", ["test/load/*.test.ts"], { testTimeout: 300_000 }),
      project("faults", ["test/faults/*.test.ts"], { exclude: HEAVY_FAULTS, testTimeout: 120_000 }),
      project("heavy-faults", HEAVY_FAULTS, { fileParallelism: false }),
      project("deploy", ["test/deploy/*.test.ts"]),
      // Each test is a whole job over several screens, with an accessibility check of each.
      project("browser", ["test/browser/*.test.ts"], { testTimeout: 180_000 }),
    ],
    // Most tests wait on other processes.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 40 } },
  },
});
