// A delegate's answer counts once, a task has one claimant, a leaver's work moves once, and nothing of it is left over.
import assert from "node:assert/strict";
import { kindOf, LASTING } from "../stored.js";
import { below, DAY_MS, pick, sleep } from "../virtual-time.js";

const ROWS_OF_THE_SCOPE = [...LASTING, "delegations"];

const idOf = (instance) => instance.entries("approval.opened")[0]?.approval;

async function open(scope, id, call, given) {
  await scope.publish(id, [{ ask: { call, with: { title: id, ...given } } }]);
  const instance = await scope.start(id, id);
  await scope.until(`${id} to ask`, () => idOf(instance));
  return { instance, path: `/approvals/${idOf(instance)}` };
}

const inboxOf = async (scope, who) => (await scope.must("GET", `/approvals?status=open&assignee=${who}`)).items;

/** Everybody answers twice at once. One of them is away, and a deputy answers. */
async function vote(scope, voters) {
  const [away, ...present] = Array.from({ length: voters }, (_each, index) => `voter${index}`);
  const { instance, path } = await open(scope, "vote", "approval", { assignees: [away, ...present] });
  await scope.must("PUT", `/delegations/${away}`, { to: "deputy" });
  async function answer(by) {
    await sleep(below(60_000));
    const twice = [0, 1].map(() => scope.call("POST", `${path}/decisions`, { by, outcome: "approve" }));
    const taken = (await Promise.all(twice)).filter(({ status }) => status === 200);
    assert.ok(taken.length <= 1, `The answer of ${by} was taken twice`);
  }
  await Promise.all(["deputy", ...present].map(answer));
  await scope.until("the vote to end", () => instance.hasEnded);
  const { decisions } = await scope.must("GET", path);
  assert.deepEqual(
    decisions.map((each) => `${each.by} ${each.for}`).sort(),
    [`deputy ${away}`, ...present.map((who) => `${who} undefined`)].sort(),
  );
}

/** Three race for a task, and its claimant then leaves. */
async function claim(scope) {
  const desk = ["desk1", "desk2", "desk3"];
  const { instance, path } = await open(scope, "chore", "task", { assignees: desk });
  const statuses = await Promise.all(
    desk.map(async (by) => (await scope.call("POST", `${path}/claim`, { by })).status),
  );
  const { claimedBy } = await scope.must("GET", path);
  assert.deepEqual(
    desk.filter((who, index) => statuses[index] === 200 && who !== claimedBy),
    [],
    `A claim was granted, but ${claimedBy} has the task`,
  );
  await scope.must("POST", "/hand-overs", { from: claimedBy, to: "successor" });
  await scope.until("the hand-over", () => instance.entries("approval.reassigned").length > 0);
  while ((await inboxOf(scope, "successor")).length === 0) await sleep(60_000);
  for (const who of desk) assert.deepEqual(await inboxOf(scope, who), [], `${who} still has the task`);
  await scope.call("POST", `${path}/decisions`, { by: "successor", outcome: "done" });
  await scope.until("the task to end", () => instance.status === "completed");
  assert.equal(instance.entries("approval.reassigned").length, 1, "The task was handed over more than once");
}

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope({ retention: "P3D" });
  return async () => {
    const parts = [() => vote(scope, isBrief ? 2 : pick([3, 40])), () => claim(scope)];
    await Promise.all(some(parts).map((play) => play()));
    const isCleanedUp = () => [...scope.instances.values()].every((each) => each.isCleanedUp);
    await scope.until("the clean-up", isCleanedUp, 5 * DAY_MS);
    await scope.until("the hand-over's 30 days to pass", () => [...scope.rows("handover|")].length === 0, 31 * DAY_MS);
    await scope.untilIdle();
    const kinds = [...scope.rows()].map(({ key }) => kindOf(key.replace(/^d\|[^|]+\|/, "")));
    const left = kinds.filter((kind) => !ROWS_OF_THE_SCOPE.includes(kind));
    assert.deepEqual(left, [], "Rows of people's work outlive retention");
  };
}
