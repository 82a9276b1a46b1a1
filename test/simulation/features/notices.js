// When an approval ends, each who was asked and has not answered gets one notice, and the requester one result.
import assert from "node:assert/strict";
import { mailAddress } from "../internet.js";
import { below, pick, sleep } from "../virtual-time.js";

export async function scenario(world, { some }) {
  const scope = await world.createScope();
  const [ann, bob, cat, ray] = ["ann", "bob", "cat", "ray"].map((user) => mailAddress(scope, user));
  const request = { title: "${ $workflow.id }", assignees: [ann, bob, cat], rule: "first", requester: ray };
  await scope.publish("ask", [{ ask: { call: "approval", with: request } }]);
  /** By the letter's id, by which a receiver knows a repeat. */
  const letters = new Map();
  world.on("letter", (letter) => letter.scope === scope && letters.set(letter.id, letter));
  const mailsOf = (id) => [...letters.values()].filter(({ subject }) => subject.includes(`: ${id}`));

  async function runOne(id) {
    const instance = await scope.start("ask", id);
    await scope.until(`the invitations of ${id}`, () => mailsOf(id).length === 3);
    await sleep(below(5000));
    const { approval } = instance.entries("approval.opened")[0];
    const isAnswered = pick([true, false]);
    if (isAnswered) await scope.call("POST", `/approvals/${approval}/decisions`, { by: ann, outcome: "approve" });
    else await scope.call("POST", `/instances/${id}/${pick(["cancel", "terminate"])}`);
    const notices = isAnswered
      ? [bob, cat].map((to) => `${to} Decided`)
      : [ann, bob, cat].map((to) => `${to} Cancelled`);
    return { id, expected: [...notices, `${ray} Result`] };
  }
  return async () => {
    const ended = await Promise.all(some(["n1", "n2", "n3"]).map(runOne));
    await scope.untilIdle();
    for (const { id, expected } of ended) {
      const told = mailsOf(id).map(({ address, subject }) => `${address} ${subject.split(":")[0]}`);
      assert.deepEqual(told.filter((each) => !each.endsWith("Approval needed")).sort(), expected);
    }
  };
}
