import { describe, expect, test } from "vitest";
import { readFixture, storeFixture } from "../compatibility/fixtures.js";
import { startWorker, useAzurite } from "../support/storage.js";

describe.for([1, 2, 3])("format %i", (format) => {
  const account = useAzurite();
  test("a stored child names its parent, and each stored trail shows a path", async ({ onTestFinished }) => {
    const fixture = readFixture(format);
    await storeFixture(account.store, fixture);
    const sender = { send: async () => ({ kind: "response", status: 200, headers: {}, body: "" }), close() {} };
    const mailer = { send: async () => [], close() {} };
    const settings = { WEIR_MASTER_KEY: fixture.masterKey };
    const weir = startWorker(account.store, { settings, outside: { sender, mailer } });
    onTestFinished(() => weir.close());
    const scope = weir.as(fixture.key).inScope("kept");

    const parents = [];
    for (const id of Object.keys(fixture.statuses)) {
      const [history, { parent }] = [await scope.history({ id }), await scope.get({ id })];
      expect(parent).toBe(history[0].parent ?? null);
      if (parent) parents.push(parent);
      const { edges } = await scope.ok("GET", `/instances/${id}/graph`);
      const entered = history.filter(({ type }) => type === "task.started").map(({ pointer }) => pointer);
      const reached = edges.filter(({ isTaken, to }) => isTaken && to !== "end").map(({ to }) => to);
      expect(new Set(reached)).toEqual(new Set(entered));
    }
    expect(parents).not.toEqual([]);
  });
});
