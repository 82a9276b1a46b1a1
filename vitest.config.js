import { defineConfig } from "vitest/config";

/** These would take `npm test` past five minutes, so they run with the features' tests. */
const SLOW = ["test/docs/*.test.ts", "test/compatibility/*.test.ts", "test/host/local-host.test.ts"];

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/browser/**", "test/deploy/**", "test/faults/**", "test/features/**", "test/load/**", ...SLOW],
        },
      },
      { extends: true, test: { name: "features", include: ["test/features/*.test.ts", ...SLOW] } },
      { extends: true, test: { name: "load", include: ["test/load/*.test.ts"], testTimeout: 300_000 } },
      // Each of these fills the machine by itself.
      { extends: true, test: { name: "faults", include: ["test/faults/*.test.ts"], fileParallelism: false } },
      { extends: true, test: { name: "deploy", include: ["test/deploy/*.test.ts"] } },
      // Each test is a whole job over several screens, with an accessibility check of each.
      { extends: true, test: { name: "browser", include: ["test/browser/*.test.ts"], testTimeout: 180_000 } },
    ],
    // Most tests wait on other processes.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 40 } },
  },
});
