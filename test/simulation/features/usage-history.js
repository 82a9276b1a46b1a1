// The usage history of every scope equals what its ledger was debited, less refunds, and the instances that were
// stored. So does each ancestor's copy, also after the scope is deleted.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { kindOf } from "../stored.js";
import { below, DAY_MS, HOUR_MS, MINUTE_MS, nowMs, pick, sleep } from "../virtual-time.js";

const FIGURES = ["requests", "emails", "cpuMs", "instances"];
/** Sums of fractions differ a little with their order. */
const ROUNDING = 1e-3;
const KEPT_AT_LEAST_MS = 390 * DAY_MS;

const sum = (numbers) => numbers.reduce((all, each) => all + (each ?? 0), 0);
const debitsOf = new WeakMap();

/**
 * What one transaction added to the quota's own rolling windows, which the history is not made from. A bucket that is
 * old enough to be dropped by this write is left out on both sides.
 */
function addedToLedger(scope, changes) {
  const rows = changes.filter(({ key, after }) => /^ledger(\|\d+)?$/.test(key) && after);
  const ledgers = (side) =>
    rows.flatMap((row) => (row[side] ? (scope.read(row[side]).ledger ?? scope.read(row[side])) : []));
  const [before, after] = [ledgers("before"), ledgers("after")];
  const added = (entriesOf, spanMs) => {
    const oldestKeptMs = Math.min(nowMs() - spanMs / 2, ...after.flatMap(entriesOf).map(([, , firstMs]) => firstMs));
    const total = (side) =>
      sum(side.flatMap(entriesOf).map(([lastMs, amount]) => (lastMs >= oldestKeptMs ? amount : 0)));
    return total(after) - total(before);
  };
  // Closing blocks only moves what they hold.
  if (rows.length !== 1) return {};
  return {
    requests: added(({ requests }) => requests, DAY_MS),
    emails: added(({ emails }) => emails, DAY_MS),
    cpuMs: added(({ hours }) => hours.map(({ hourMs, cpuMs }) => [hourMs, cpuMs, hourMs]), DAY_MS),
  };
}

/** A final bill, or for a day that is still open the running totals that a list would read. */
function historyIn(holder, scope) {
  const bills = [...holder.rows("bill|")].filter(({ key }) => key.endsWith(`|${scope.id}`));
  const running = [
    ...scope.ledgers.flatMap(({ days }) => days),
    ...[...scope.rows("tally|")].flatMap((row) => scope.read(row).started ?? []),
  ];
  return bills.flatMap((row) => {
    const [[, day], { isFinal, lines, carried }] = [row.key.split("|"), holder.read(row)];
    const isOver = nowMs() > Date.parse(day) + DAY_MS + 3 * HOUR_MS;
    assert.ok(isFinal || !isOver, `The bill ${row.key} in ${holder.id} never became final`);
    return [...carried, ...(isFinal ? lines : running.filter((line) => line.day === day))];
  });
}

function requireDebited(scope, lines, where, names = FIGURES) {
  for (const name of names) {
    const [shown, debited] = [sum(lines.map((line) => line[name])), debitsOf.get(scope)?.[name] ?? 0];
    assert.ok(
      Math.abs(shown - debited) < ROUNDING,
      `The history of ${scope.id} in ${where} has ${shown} ${name}, and its ledger was debited ${debited}`,
    );
  }
}

export function invariants(world) {
  world.on("rows", ({ scope, changes }) => {
    const isStart = ({ key, before, after }) =>
      kindOf(key) === "instance" && !before && scope.read(after).status !== "gone";
    const added = { ...addedToLedger(scope, changes), instances: changes.filter(isStart).length };
    const debits = debitsOf.get(scope) ?? { sinceMs: nowMs() };
    for (const name of FIGURES) debits[name] = sum([debits[name], added[name]]);
    debitsOf.set(scope, debits);
  });
  world.on("end", ({ scope }) => {
    if (nowMs() > debitsOf.get(scope)?.sinceMs + KEPT_AT_LEAST_MS) return;
    const holders = [...world.scopes.values()].filter(({ id }) => `${scope.id}.`.startsWith(`${id}.`));
    for (const holder of holders) requireDebited(scope, historyIn(holder, scope), holder.id);
  });
}

/** Three generations work, in half the seeds across midnight, and the youngest is deleted while it does. */
export async function scenario(world, { isBrief, some }) {
  const top = await world.createScope({}, { parent: null });
  const middle = await world.createScope({}, { parent: top });
  const leaver = await world.createScope({}, { parent: middle });
  const scopes = [top, middle, leaver];
  const workers = some(scopes);
  for (const scope of workers)
    await scope.publish("work", [{ one: apiCall(scope, "one", "?ms=100") }, { two: apiCall(scope, "two", "") }]);

  async function work(scope, name) {
    for (let count = 0; count < (isBrief ? 1 : 6); count++) {
      const start = (suffix) => scope.callOnce("POST", "/workflows/work/instances", { id: `${name}${count}${suffix}` });
      await Promise.all([...some(["a", "b"]).map(start), sleep(below(4000))]);
    }
  }

  async function leave() {
    await sleep(below(isBrief ? 2000 : 8000));
    leaver.isDoomed = true;
    await leaver.call("DELETE", "");
  }

  return async () => {
    await Promise.all([...workers.map((scope) => work(scope, "early")), leave()]);
    if (pick([true, false])) {
      await sleep(Math.max(0, DAY_MS - (nowMs() % DAY_MS) - below(10_000)));
      await Promise.all(workers.map((scope) => scope !== leaver && work(scope, "late")));
    }
    await sleep(DAY_MS + 90 * MINUTE_MS);
    await Promise.all(scopes.map((scope) => scope.untilIdle()));
    for (const holder of [top, middle]) {
      const { items } = await holder.must("GET", "/usage/days?descendants=true");
      // A stalled worker can write to a deleted scope after the purge has had its last look.
      const checked = scopes.slice(scopes.indexOf(holder), world.cluster.hasStalled ? -1 : undefined);
      for (const scope of checked) {
        const own = items.filter((item) => item.scope === scope.id);
        requireDebited(scope, own, `the list of ${holder.id}`, ["requests", "emails", "instances"]);
        requireDebited(scope, historyIn(holder, scope), holder.id);
      }
    }
  };
}
