import { expect, test } from "vitest";
import { execute } from "../support/cli.js";

async function simulate(...args) {
  const { out, log } = await execute(process.execPath, ["test/simulation/run.js", ...args]);
  return out + log;
}

// There are 33 scenarios, and seven have a large form. In each size they take turns to come first.
test.concurrent.each([
  ["brief", 495],
  ["full", 33],
  ["large", 7],
])("the invariants hold on %s seeds", { timeout: 600_000 }, async (size, count) => {
  const report = await simulate("1", String(count), "--size", size);
  expect(report).toMatch(new RegExp(`^0 of ${count} seeds failed`));
  expect(report).toMatch(/Faults struck in .* crash .* lost message .* stall .* throttling/);
});

test.concurrent("a seed always runs the same way, whichever seeds ran before it", { timeout: 300_000 }, async () => {
  const digestOf = async (jobs) => /Digest (\d+)/.exec(await simulate("1", "33", "--jobs", jobs))[1];
  expect(await digestOf("2")).toBe(await digestOf("1"));
});

test.concurrent("a run that is stopped by its time tells which seeds it ran", { timeout: 300_000 }, async () => {
  const report = await simulate("7", "--minutes", "0.05");
  const [, count] = /^0 of (\d+) seeds failed/.exec(report);
  expect(report).toContain(`Seeds: 7 to ${6 + Number(count)}\n`);
});

test.concurrent.each([
  ["debit", "quota", /before its debit was stored/],
  ["history", "usageHistory", /and its ledger was debited/],
  ["etag", "instances", /was rewritten|indexes disagree/],
  ["grant", "treeQuota", /has exceeded its quota|has not spent its limit/],
  ["held", "treeQuota", /while its trees had room|has not spent its limit/],
  ["pass", "throttles", /requests within its throttle's span/],
  ["set", "publications", /of its \d+ workflows/],
  ["epoch", "calls", /counted under epoch \d+, after a take-over/],
  ["meter", "storageQuota", /The meter of/],
  ["children", "plans", /child scopes, and was given/],
  ["key", "migration", /paid with several keys/],
  ["watch", "watches", /waited in vain for the change/],
  ["account", "schedules", /and was written in main/],
  ["borrow", "inheritance", /did not run its inherited order to the end/],
  ["order", "undoing", /undid itself before its child/],
  ["hold", "files", /did not all complete/],
  ["create", "watches", /was created twice/],
])("it fails if the %s rule is broken", { timeout: 300_000 }, async (sabotage, scenario, violation) => {
  expect(await simulate("1", "1000", "--sabotage", sabotage, "--only", scenario, "--bail")).toMatch(violation);
});
