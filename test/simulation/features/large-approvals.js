// A large approval keeps every answer, is in the right people's lists at all times, and leaves no rows behind.
import assert from "node:assert/strict";
import { below, HOUR_MS } from "../virtual-time.js";

export const hasLargeForm = true;

export async function scenario(world, { isBrief, isLarge }) {
  const people = Array.from({ length: isLarge ? 300 : 50 }, (_each, index) => `p${index}`);
  const scope = await world.createScope({ retention: "PT2H" });
  await scope.publish("poll", [{ ask: { call: "approval", with: { title: "Agreed?", assignees: people } } }]);
  const voters = people.slice(1).filter(() => below(isBrief ? 25 : 3) === 0);
  const isCancelled = below(2) === 0;

  return async () => {
    const instance = await scope.start("poll", "poll");
    await scope.until("the approval to open", () => instance.entries("approval.opened").length > 0);
    const path = `/approvals/${instance.entries("approval.opened")[0].approval}`;
    const listed = async (query) => (await scope.must("GET", `/approvals?${query}`)).items;
    async function answer(by, outcome) {
      assert.equal((await listed(`status=open&assignee=${by}`)).length, 1, `The inbox of ${by} lacks the approval`);
      // An answer that is sent again may have landed the first time.
      const { status } = await scope.call("POST", `${path}/decisions`, { by, outcome });
      assert.ok(status === 200 || status === 409, `The answer of ${by} got ${status}`);
      assert.deepEqual(await listed(`status=open&assignee=${by}`), []);
    }
    await Promise.all(voters.map((by) => answer(by, "approve")));
    await (isCancelled ? scope.call("POST", "/instances/poll/cancel") : answer("p0", "reject"));

    const found = await listed(`assignee=${people.at(-1)}`);
    assert.deepEqual(
      found.map(({ status, decisions }) => [status, decisions.map(({ by }) => by).sort()]),
      [isCancelled ? ["cancelled", voters.toSorted()] : ["decided", ["p0", ...voters].sort()]],
    );
    const left = () => ["inbox|", "worked|", "people|", "journal|", "closed|"].flatMap((kind) => [...scope.rows(kind)]);
    await scope.until("the approval's rows to go", () => left().length === 0, 4 * HOUR_MS);
  };
}
