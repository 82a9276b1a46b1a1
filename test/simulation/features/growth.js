// A large value that is stored in pieces, and a wide instance that is stored as excerpts, come through faults whole.
import assert from "node:assert/strict";
import { below } from "../virtual-time.js";

const WIDTH = 300;
const PADDING = "x".repeat(3000);

export function invariants(world) {
  world.on("commit", ({ instance }) => {
    for (const name of instance.isCleanedUp ? [] : Object.values(instance.snapshot.blobs))
      assert.ok(world.store.blobs.has(name), `${instance.id} names the blob ${name}, which is not stored`);
  });
}

export async function scenario(world, { isBrief }) {
  const scope = await world.createScope();
  const passes = 8 + below(isBrief ? 3 : 12);
  const add = `{list: (($context.list // []) + [{at: $item, text: "${PADDING}"}])}`;
  await scope.publish("growing", [
    { loop: { for: { in: `[range(${passes})]` }, do: [{ pause: { wait: "PT1S", export: { as: add } } }] } },
    { done: { set: "${ [$context.list[] | .at + (.text | length)] }" } },
  ]);
  const pause = { wait: "${ {seconds: ($item * 7 % 5)} }", output: { as: "$item + 3000" } };
  if (!isBrief)
    await scope.publish("wide", [
      { loop: { for: { in: `[range(${WIDTH})]` }, do: [{ pause }], metadata: { parallel: WIDTH } } },
    ]);

  async function run(name, count) {
    const instance = await scope.start(name, name);
    await scope.until(`${name} to complete`, () => instance.status === "completed");
    const wanted = Array.from({ length: count }, (_, at) => at + PADDING.length);
    assert.deepEqual(JSON.parse(instance.snapshot.output.json), wanted);
  }
  return () => Promise.all([run("growing", passes), isBrief || run("wide", WIDTH)]);
}
