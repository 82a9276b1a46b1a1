import { describe, expect, test, vi } from "vitest";
import { readFixture, storeFixture } from "../compatibility/fixtures.js";
import { mend, stateOf } from "../support/mending.js";
import { startWorker, useAzurite } from "../support/storage.js";

const fixture = readFixture(1);
const FAULTED = { id: "faulted" };
const DONE = [7, 20_000];

const MENDS = {
  async skip(scope) {
    expect((await mend(scope, FAULTED, "skip", { output: 1 })).output).toEqual(DONE);
    expect((await mend(scope, FAULTED, "restart")).input.text).toHaveLength(20_000);
  },
  async "retry with other data on another version"(scope) {
    const tasks = "[{new: {set: '${ error }'}}, {work: {set: '${ [.n, $context.c] }'}}]";
    await scope.publish(`do: ${tasks}`, { name: "faulted", version: "2.0.0" });
    const given = { version: "2.0.0", input: { n: 1 }, context: { c: 2 } };
    expect((await mend(scope, FAULTED, "retry", given)).output).toEqual([1, 2]);
  },
};

describe.for(Object.keys(MENDS))("the faulted instance of format 1", (name) => {
  const account = useAzurite();
  test(name, async ({ onTestFinished }) => {
    await storeFixture(account.store, fixture);
    const [realNow, shiftMs] = [Date.now, fixture.nowMs + 600_000 - Date.now()];
    const now = vi.spyOn(Date, "now").mockImplementation(() => realNow() + shiftMs);
    const sender = { send: async () => ({ kind: "response", status: 200, headers: {}, body: "" }), close() {} };
    const mailer = { send: async () => [], close() {} };
    const settings = { WEIR_MASTER_KEY: fixture.masterKey };
    const weir = startWorker(account.store, { settings, outside: { sender, mailer } });
    onTestFinished(() => weir.close().finally(() => now.mockRestore()));

    const scope = weir.as(fixture.key).inScope("kept");
    expect(await stateOf(scope, FAULTED)).toMatchObject({
      context: {},
      tasks: [{ name: "work", status: "failed", input: { text: "x".repeat(20_000) } }],
    });
    await MENDS[name](scope);
  });
});
