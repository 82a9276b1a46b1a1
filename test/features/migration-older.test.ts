import { describe, expect, test, vi } from "vitest";
import { readFixture, storeFixture } from "../compatibility/fixtures.js";
import { officeAnswer } from "../compatibility/office.js";
import { event } from "../support/events.js";
import { startWorker, useAzurite } from "../support/storage.js";

const PAD = { pad: { set: "${ . }" } };

/** Publishes the workflow again, with a task before each list and another at its very end. */
async function publishPadded(scope, name) {
  const { definition: workflow } = await scope.ok("GET", `/workflows/${name}/versions/1.0.0`);
  const pad = (tasks) => [PAD, ...tasks.map((item) => Object.fromEntries(Object.entries(item).map(padInside)))];
  const padInside = ([key, task]) => [key, task.do ? { ...task, do: pad(task.do) } : task];
  const tasks = [...pad(workflow.do), { stamp: { set: "${ {was: .} }" } }];
  const document = { ...workflow.document, version: "2.0.0" };
  await scope.ok("POST", "/workflows", JSON.stringify({ ...workflow, document, do: tasks }));
}

describe.for([1, 3])("format %i", (format) => {
  const account = useAzurite();
  test("each instance that it stored moves to a version with other positions, and finishes", async ({
    onTestFinished,
  }) => {
    const fixture = readFixture(format);
    await storeFixture(account.store, fixture);
    const [realNow, shiftMs] = [Date.now, fixture.nowMs + 600_000 - Date.now()];
    const now = vi.spyOn(Date, "now").mockImplementation(() => realNow() + shiftMs);
    // No work is done until all have moved, so that each moves from the very state that was stored.
    let isStill = true;
    const intercept = (name, _args, proceed) => (name === "send" && isStill ? Promise.resolve() : proceed());
    const empty = { kind: "response", status: 200, headers: {}, body: "" };
    const sender = { send: async (request) => officeAnswer(request, { isLater: true }) ?? empty, close() {} };
    const settings = { WEIR_MASTER_KEY: fixture.masterKey };
    const weir = startWorker(account.store, { intercept, settings, outside: { sender } });
    onTestFinished(() => weir.close().finally(() => now.mockRestore()));

    async function moveAll(scope, instances) {
      for (const name of new Set(instances.map(({ workflow }) => workflow.name))) await publishPadded(scope, name);
      for (const { id, status } of instances) {
        const moved = await scope.ok("POST", `/instances/${id}/migrate`, { version: "2.0.0" });
        expect([id, moved.status]).toEqual([id, status]);
      }
    }
    const scope = weir.inScope("kept");
    const movable = (await scope.all("/instances")).filter(
      ({ id, status }) => !["completed", "cancelled", "terminated"].includes(status) && id !== "undoing",
    );
    expect(new Set(movable.map(({ status }) => status)).size).toBe(5);
    await moveAll(scope, movable);
    const office = weir.inScope("office");
    if (format === 3) await moveAll(office, [await office.get({ id: "reader" })]);

    isStill = false;
    await weir.ok("PUT", "/v1/scopes/kept", { limits: { scopeRequestsPerDay: 9 }, variables: { mended: true } });
    for (const [id, action] of Object.entries({ held: "resume", manual: "resume", faulted: "retry" }))
      await scope.command({ id }, action);
    await weir.as().ok("POST", fixture.hook, event("a", { subject: "listening" }));
    await weir.as().ok("POST", fixture.link, "outcome=approve");
    await weir.advance("PT2H");
    for (const each of movable) {
      expect((await scope.until(each, "completed")).output).toEqual({ was: [7, 20_000] });
      const starts = (await scope.history(each)).filter(({ type, task }) => type === "task.started" && task === "work");
      expect(starts).toHaveLength(1);
    }
    if (format < 3) return;
    // It was stored between two pages of a connector's dialog, and asks only for the second.
    expect((await office.until({ id: "reader" }, "completed")).output.was).toHaveLength(2);
    const pages = (await office.history({ id: "reader" })).filter(({ request }) => request?.endsWith("/items"));
    expect(pages).toHaveLength(1);
  });
});
