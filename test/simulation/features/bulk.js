// A bulk operation commands each instance that matches once, counts it once, and leaves the others alone. Its figures
// add up to its total, and it commands nothing once its cancellation is answered.
import assert from "node:assert/strict";
import { definition } from "../../support/definition.js";
import { below, pick, sleep } from "../virtual-time.js";

export const hasLargeForm = true;

const ENTRY = { suspend: "suspended", cancel: "cancelled", terminate: "terminated", migrate: "migrated" };
const REST = { rest: { wait: "P1Y" } };

/** An order that is repeated after a lost answer may make a second operation, so each try has a reason of its own. */
async function give(scope, name, order) {
  for (let tries = 0; ; await sleep(500)) {
    const { status, body } = await scope.callOnce("POST", "/operations", { ...order, reason: `${name} ${tries++}` });
    if (status === 202) return body;
    assert.ok(status === 503, `A bulk ${order.action} got ${status}`);
  }
}

/** Confirms a dry run twice at once, which must make one operation. */
async function confirm(scope, order) {
  const { id } = await give(scope, "confirmed", { ...order, dryRun: true });
  const [first, second] = await Promise.all([1, 2].map(() => scope.must("POST", `/operations/${id}/confirm`, {})));
  assert.ok(first.id === second.id, "A dry run was carried out twice");
}

export async function scenario(world, { isBrief, isLarge }) {
  const scope = await world.createScope();
  // Only the second version lacks `doomed`, so an instance that stands there does not fit.
  await scope.publish("chosen", [{ doomed: { if: "${ .isMisfit }", wait: "P1Y" } }, REST]);
  await scope.publish("spared", [REST]);
  // An operation commands 20 instances at a time, and queues up again after 200.
  const count = isLarge ? 210 + below(50) : 2 + below(isBrief ? 4 : 45);
  const misfits = Math.min(below(isBrief ? 2 : 14), count - 1);
  const chosen = await Promise.all(
    Array.from({ length: count }, (_each, index) =>
      scope.start("chosen", `c${index}`, { input: { isMisfit: index < misfits } }),
    ),
  );
  const spared = await scope.start("spared", "spared");
  await scope.until("all to wait", () => [...chosen, spared].every(({ status }) => status === "waiting"));
  const second = definition(`do: ${JSON.stringify([REST, { last: { set: {} } }])}`, {
    name: "chosen",
    version: "2.0.0",
  });
  await scope.must("POST", "/workflows", second);
  // An operation leaves out what was created after it, by the clocks of two workers.
  await sleep(world.cluster.maxClockSkewMs);
  const action = pick([...Object.keys(ENTRY), "migrate"]);
  const order = { action, filter: { workflow: "chosen" }, ...(action === "migrate" && { version: "2.0.0" }) };
  const unfit = action === "migrate" ? chosen.slice(0, misfits) : [];
  const entriesOf = (instance) => instance.entries(`instance.${ENTRY[action]}`);
  const commandedBy = ({ reason }) =>
    chosen.flatMap(entriesOf).filter((entry) => (entry.message ?? entry.reason) === reason).length;

  async function cancelOneSoon() {
    const operation = await give(scope, "first", order);
    // Mostly just as a worker starts on a batch, since that is the race.
    const hasTickets = () => [...scope.rows(`ticket|${operation.id}`)].length > 0;
    for (let left = below(4) === 0 ? 0 : 1000; left > 0 && !hasTickets(); left--) await sleep(2);
    const { status, body } = await scope.call("POST", `/operations/${operation.id}/cancel`, {});
    assert.ok(status === 200 || body.code === "wrong-state", `Cancelling an operation got ${status}`);
    return { ...operation, commanded: commandedBy(operation) };
  }

  return async () => {
    if (below(3) === 0) await give(scope, "dry", { ...order, dryRun: true });
    const cancelled = below(2) === 0 ? await cancelOneSoon() : undefined;
    await (below(3) === 0 ? confirm(scope, order) : give(scope, "last", order));
    await scope.untilIdle();
    for (const instance of chosen) {
      const times = entriesOf(instance).length;
      assert.ok(times === (unfit.includes(instance) ? 0 : 1), `A bulk ${action} reached ${instance.id} ${times} times`);
    }
    assert.ok(spared.status === "waiting", `A bulk ${action} of another workflow left an instance ${spared.status}`);
    if (cancelled) assert.ok(commandedBy(cancelled) === cancelled.commanded, `A cancelled bulk ${action} went on`);

    for (const operation of (await scope.must("GET", "/operations")).items) {
      const { id, status, total, done, failed, skipped, remaining, dryRun, groups } = operation;
      const shown = JSON.stringify(operation);
      assert.ok(status === "completed" && total <= count, `An operation ended as ${shown}`);
      assert.ok(done + failed + skipped + (operation.cancelled ? remaining : 0) === total, `No sum: ${shown}`);
      if (dryRun) assert.ok(groups.reduce((sum, each) => sum + each.count, 0) === done + failed, `Groups: ${shown}`);
      else assert.ok(done === commandedBy(operation), `${commandedBy(operation)} were commanded by ${shown}`);
      const failures = (await scope.must("GET", `/operations/${id}/failures`)).items.map(({ instance }) => instance);
      assert.ok(failures.length === failed, `${failures.length} failures are listed for ${shown}`);
      if (!operation.cancelled) assert.deepEqual(failures.sort(), unfit.map((each) => each.id).sort());
    }
    assert.ok([...scope.rows("ticket|")].length === 0, "An operation that has ended left a ticket");
  };
}
