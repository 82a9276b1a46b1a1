// A scope's event reaches its listen, even in an instance with more listens than one transaction can index.
import assert from "node:assert/strict";
import { cloudEvent } from "../scope.js";
import { below } from "../virtual-time.js";

export const hasLargeForm = true;

export async function scenario(world, { isBrief, isLarge }) {
  const width = isLarge ? 300 : 50;
  const scope = await world.createScope();
  const listen = (n) => ({ to: { one: { with: { type: "part" }, correlate: { n: { from: ".data", expect: n } } } } });
  const names = Array.from({ length: width }, (_each, index) => `n${index + 1}`);
  await scope.publish("wide", [{ all: { fork: { branches: names.map((n) => ({ [n]: { listen: listen(n) } })) } } }]);
  const isSentAll = !isLarge && !isBrief && below(4) === 0;
  const wanted = isSentAll
    ? names
    : [...new Set([names.at(-1), ...names.filter(() => below(width) < (isBrief ? 1 : 5))])];

  return async () => {
    const instance = await scope.start("wide", "wide");
    const consumed = (n) => instance.entries("event.consumed").filter(({ event }) => event.id === n);
    async function send(n) {
      // A start that ran inline is listening once it is acknowledged. One that was stored as pending is not yet.
      const isListening = () => instance.snapshot.bookmarks.some(({ task }) => task === n);
      await scope.until(`the listen ${n} to begin`, isListening);
      await scope.must("POST", "/events", cloudEvent("part", n, { data: n }));
    }
    await Promise.all(wanted.map(send));
    await scope.untilIdle();
    for (const n of wanted) {
      const tasks = consumed(n).map(({ task }) => task);
      assert.ok(tasks.join() === n, `Of ${width} listens, ${n} was sent its event, which [${tasks}] consumed`);
    }
    if (isSentAll) assert.equal(instance.status, "completed");
    // Its index rows then have to go, which also takes several commits.
    else await scope.must("POST", "/instances/wide/cancel");
    await scope.until("the subscriptions to go", () => [...scope.rows("subscription|")].length === 0);
  };
}
