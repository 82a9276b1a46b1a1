// Each recipient gets each mail. It comes twice only after a fault, and then with the same id.
import assert from "node:assert/strict";
import { mailAddress } from "../internet.js";
import { DAY_MS, pick } from "../virtual-time.js";

export async function scenario(world, { some }) {
  const scope = await world.createScope({ emailsPerDay: pick([4, 1000]) });
  const [ann, bob, nobody] = ["ann", "bob", "nobody"].map((user) => mailAddress(scope, user));
  await scope.publish("write", [
    { tell: { call: "email", with: { to: [ann, bob, nobody], subject: "${ $workflow.id }", text: "Hello" } } },
    { ask: { call: "approval", with: { title: "${ $workflow.id }", assignees: [ann] } } },
  ]);
  /** By address and subject, the id of the letter that came. */
  const received = new Map();
  world.on("letter", (letter) => {
    if (letter.scope !== scope) return;
    const name = `${letter.address} ${letter.subject}`;
    assert.ok(!received.has(name) || world.cluster.hasFaulted, `${name} came twice although no worker was lost`);
    assert.ok((received.get(name) ?? letter.id) === letter.id, `${name} came twice with different ids`);
    received.set(name, letter.id);
  });

  async function runOne(id) {
    const instance = await scope.start("write", id);
    for (const name of [`${ann} ${id}`, `${bob} ${id}`, `${ann} Approval needed: ${id}`])
      await scope.until(`the mail ${name}`, () => received.has(name), 7 * DAY_MS);
    const isRefusalTold = () => instance.entries("email.failed").some(({ to }) => to.join() === nobody);
    await scope.until(`the history of ${id} to tell of the refused address`, isRefusalTold);
  }
  return () => Promise.all(some(["m1", "m2"]).map(runOne));
}
