// Each change by an admin has one entry in the audit trail, and no entry is without its change.
import assert from "node:assert/strict";
import { below, pick, sleep } from "../virtual-time.js";

const isListed = async (scope, path, mark) => JSON.stringify(await scope.must("GET", path)).includes(`"${mark}"`);

/** Changes to several kinds of row. Each carries a mark of its own into what it changes and into its entry. */
const CHANGES = [
  {
    request: (mark) => ["PUT", `/groups/${mark}`, { members: ["a"] }],
    isStored: (scope, mark) => isListed(scope, "/groups", mark),
  },
  {
    request: (mark) => ["PUT", "", { variables: { [mark]: 1 } }],
    isStored: (scope, mark) => isListed(scope, "", mark),
  },
  {
    request: (mark) => ["POST", "/operations", { action: "retry", filter: {}, reason: mark }],
    isStored: (scope, mark) => isListed(scope, "/operations", mark),
  },
  {
    prepare: (scope, mark) => scope.start("rest", mark),
    request: (mark) => ["POST", `/instances/${mark}/cancel`, { reason: mark }],
    isStored: (scope, mark) => scope.instances.get(mark).status === "cancelled",
  },
];

export async function scenario(world, { isBrief }) {
  const scope = await world.createScope();
  await scope.publish("rest", [{ rest: { wait: "P1Y" } }]);
  const changes = Array.from({ length: isBrief ? 3 : 8 }, (_each, index) => ({
    ...pick(CHANGES),
    mark: `mark${index}`,
  }));
  for (const { prepare, mark } of changes) await prepare?.(scope, mark);

  async function make({ request, mark }) {
    await sleep(below(500));
    // A repeat would be a second change, with an entry of its own.
    return (await scope.callOnce(...request(mark))).status;
  }
  return async () => {
    const statuses = await Promise.all(changes.map(make));
    await scope.untilIdle();
    const { items } = await scope.must("GET", "/audit");
    for (const [index, { request, isStored, mark }] of changes.entries()) {
      const what = `${request(mark).slice(0, 2).join(` ${scope.id}`)} got ${statuses[index]}`;
      const wasStored = await isStored(scope, mark);
      assert.ok(statuses[index] === 503 || (statuses[index] < 300 && wasStored), `${what}, and is not stored`);
      const entries = items.filter(({ details }) => JSON.stringify(details).includes(`"${mark}"`)).length;
      assert.ok(
        entries === (wasStored ? 1 : 0),
        `${what}, is ${wasStored ? "stored" : "not stored"}, and has ${entries} audit entries`,
      );
    }
  };
}
