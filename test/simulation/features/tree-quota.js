// A tree of scopes sends no more than its limit in a day, and nothing is suspended for it until all of it is spent.
import assert from "node:assert/strict";
import { MAX_STALL_MS } from "../cluster.js";
import { apiCall } from "../internet.js";
import { below, DAY_MS, HOUR_MS, nowMs, pick, sleep } from "../virtual-time.js";

export const hasLargeForm = true;

/** A stalled worker can send a while after its debit, so what it sends counts for that much less than a day. */
const SPAN_MS = DAY_MS - 4 * MAX_STALL_MS;
const GUARDED = "https://guarded.test";

const isIn = (root, scope) => `${scope.id}.`.startsWith(`${root.id}.`);
const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);

/**
 * A stalled worker can still note a grant for a scope that is being deleted. If its slot is gone by the time that it is
 * settled, nobody can tell what was spent, so all of it counts. This gives how much the tree has lost in that way.
 */
function watchLateGrants(world, root) {
  const late = new Set();
  let lost = 0;
  world.on("transaction", ({ scope, changes }) => {
    const change = scope === root && changes.find(({ key }) => key === "tree-book|");
    if (!change) return;
    const [before, after] = [change.before, change.after].map((row) => (row ? root.read(row).notes : []));
    const onlyIn = (notes, others) => notes.filter(({ id }) => !others.some((other) => other.id === id));
    for (const note of onlyIn(after, before))
      if (world.cluster.hasFaulted && world.scopes.get(note.scope).isDoomed) late.add(note.id);
    for (const { id, scope, slot, size } of onlyIn(before, after))
      if (late.has(id) && !world.scopes.get(scope).row(`tree-grant|${root.id}|${slot}`)) lost += size;
  });
  return () => lost;
}

/** The scopes' own ledgers are the yardstick. They and the book release at different moments, hence the first day only. */
function watchTrees(world, limits) {
  const firstDayEndsMs = nowMs() + 23 * HOUR_MS;
  const debited = new Map();
  const trees = [...limits].map(([root, limit]) => ({
    root,
    limit,
    lost: watchLateGrants(world, root),
    arrivals: [],
    mostDebited: 0,
  }));
  const treesOf = (scope) => trees.filter(({ root }) => isIn(root, scope));
  const debitedIn = (root) => sum([...debited].map(([scope, amount]) => (isIn(root, scope) ? amount : 0)));

  world.on("request", ({ scope }) => {
    for (const tree of treesOf(scope)) {
      tree.arrivals = [...tree.arrivals, nowMs()].filter((atMs) => atMs > nowMs() - SPAN_MS);
      assert.ok(tree.arrivals.length <= tree.limit, `The tree of ${tree.root.id} has exceeded its quota`);
    }
  });
  world.on("transaction", ({ scope }) => {
    if (nowMs() > firstDayEndsMs || treesOf(scope).length === 0) return;
    debited.set(scope, sum(scope.ledgers.flatMap(({ requests }) => requests.map(([, amount]) => amount))));
    for (const tree of treesOf(scope)) {
      tree.mostDebited = Math.max(tree.mostDebited, debitedIn(tree.root));
      assert.ok(tree.mostDebited <= tree.limit, `The tree of ${tree.root.id} has exceeded its quota`);
    }
  });
  world.on("commit", ({ scope, entries }) => {
    if (nowMs() > firstDayEndsMs || !entries.some(({ reason }) => reason === "tree-requests")) return;
    const own = treesOf(scope);
    const isSpent = own.length === 0 || own.some(({ limit, mostDebited, lost }) => mostDebited + lost() >= limit);
    assert.ok(isSpent, `An instance of ${scope.id} was suspended while its trees had room`);
  });
  return (root) => debitedIn(root) + trees.find((tree) => tree.root === root).lost();
}

async function publishWork(scope) {
  const refused = { call: "http", with: { method: "get", endpoint: GUARDED } };
  const body = [
    { refused: { if: "$workflow.input.refunds and $index % 3 == 1", try: [{ guarded: refused }], catch: {} } },
    { send: apiCall(scope, "send\\($index)", "?ms=20") },
  ];
  await scope.publish("work", [{ loop: { for: { in: "[range(.calls)]" }, do: body } }]);
}

export async function scenario(world, { isBrief, isLarge }) {
  world.servers.set(GUARDED, async () => ({ kind: "failure", cause: "refused-address", detail: "It is private." }));
  const limit = isLarge ? 600 : pick(isBrief ? [6, 8, 12] : [12, 40, 120]);
  const root = await world.createScope({ treeRequestsPerDay: limit, maxChildScopes: 500 }, { parent: null });
  const branchLimit = Math.ceil(limit / pick([2, 4]));
  const branch = await world.createScope({ treeRequestsPerDay: branchLimit }, { parent: root });
  const children = [];
  // The large form has more children than the book has room for notes.
  for (let count = isLarge ? 160 : isBrief ? 0 : 3 + below(5); count > 0; count--)
    children.push(await world.createScope({}, { parent: count % 3 === 0 ? branch : root }));
  const idle = await world.createScope({}, { parent: root });
  const doomed = isBrief && below(4) > 0 ? [] : [await world.createScope({}, { parent: root })];
  const busy = [root, branch, ...children];
  await Promise.all([...busy, idle, ...doomed].map(publishWork));
  const spentIn = watchTrees(world, [
    [root, limit],
    [branch, branchLimit],
  ]);
  // The narrow window lies between noting a grant at the root and placing it in the scope.
  if (!isLarge) world.cluster.aimAt(root, "tree-book|", pick(["crash", "stall"]));

  const untilAll = (started, what, condition, withinMs) =>
    Promise.all(started.map(([scope, each]) => scope.until(`${each.id} ${what}`, () => condition(each), withinMs)));
  const start = async (scope, id, input) => [scope, await scope.start("work", id, { input })];
  const isAtRest = ({ status }) => status === "completed" || status === "suspended";

  return async () => {
    // Each of these is left with a grant that it has only partly spent.
    const early = await Promise.all(
      [idle, ...doomed].map((scope) => start(scope, "early", { calls: isBrief ? 2 : 4 })),
    );
    await untilAll(early, "to rest", isAtRest);
    for (const scope of doomed) {
      scope.isDoomed = true;
      await scope.call("DELETE", "");
    }
    await sleep(pick([0, 10_000]));

    const starting = busy.flatMap((scope) => {
      const count = isLarge || isBrief ? 1 : pick([1, 2, 4]);
      const calls = Math.ceil(((isBrief ? 1 : 1.5) * limit) / busy.length / count);
      return Array.from({ length: count }, (_, index) => start(scope, `i${index}`, { calls, refunds: below(4) === 0 }));
    });
    const started = await Promise.all(starting);
    await untilAll(started, "to rest", isAtRest);
    await sleep(Math.max(0, world.cluster.calmFromMs - nowMs()));
    // This takes whatever the branch's limit or a late refund has left over.
    const last = await start(idle, "last", { calls: limit + 1 });
    await untilAll([last], "to be suspended", ({ status }) => status === "suspended");
    const { tree } = await root.must("GET", "/usage");
    assert.deepEqual([spentIn(root), tree.used], [limit, limit], `The tree of ${root.id} has not spent its limit`);
    await idle.must("POST", "/instances/last/cancel");
    await untilAll(started, "to complete", ({ status }) => status === "completed", 20 * DAY_MS);
  };
}
