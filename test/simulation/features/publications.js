// A set of workflows is published whole or not at all, with one audit entry for each version. Its schedules and triggers
// follow, and of two sets that give one version different contents, at most one lands.
import assert from "node:assert/strict";
import { definition } from "../../support/definition.js";
import { below, pick, sleep } from "../virtual-time.js";

const SCHEDULES = [undefined, { cron: "0 0 29 2 *" }, { on: { one: { with: { type: "never-sent" } } } }];

/** Every set also holds the workflow `shared`. The two rivals give it the same version, and different contents. */
function setOf(label, sharedVersion, length) {
  const flows = Array.from({ length }, (_each, index) => ({
    name: `${label}-${index}`,
    schedule: pick(SCHEDULES),
  }));
  const textOf = (name, version, schedule) =>
    definition(`${schedule ? `schedule: ${JSON.stringify(schedule)}\n` : ""}do: [{note: {set: {by: ${label}}}}]`, {
      name,
      version,
    });
  const definitions = flows.map(({ name, schedule }) => textOf(name, "1.0.0", schedule));
  return { label, flows, definitions: [...definitions, textOf("shared", sharedVersion)] };
}

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope();
  const size = () => pick(isBrief ? [2, 45] : [2, 30, 45]);
  const otherSize = isBrief ? () => 2 : size;
  const sets = [
    setOf("left", "1.0.0", size()),
    ...some([setOf("right", "1.0.0", otherSize()), setOf("other", "2.0.0", otherSize())]),
  ];
  world.cluster.aimAt(scope, "catalogue|", "crash", 0.5);

  /** Whoever has found a set's first workflow finds all of it from then on. */
  async function isPublished({ label, flows }) {
    if ((await scope.call("GET", `/workflows/${flows[0].name}`)).status === 404) return false;
    const { items } = await scope.must("GET", "/workflows?limit=200");
    const found = items.filter(({ name }) => name.startsWith(`${label}-`)).length;
    assert.ok(found === flows.length, `The set ${label} has ${found} of its ${flows.length} workflows`);
    return true;
  }

  async function publish(set) {
    await sleep(below(500));
    const { status } = await scope.callOnce("POST", "/publications", { definitions: set.definitions });
    // Half of the sets are left alone, so that only a worker's take-over can finish them.
    if (pick([true, false])) await isPublished(set);
    return status;
  }

  return async () => {
    const statuses = await Promise.all(sets.map(publish));
    await scope.untilIdle();
    const rowOf = (key) => scope.row(key) && scope.read(scope.row(key));
    const triggers = rowOf("routing|")?.triggers.map(({ workflow }) => workflow) ?? [];
    const audited = [...scope.rows("audit|")].map((row) => scope.read(row).details.name);
    const landed = [];
    for (const [index, set] of sets.entries()) {
      const isStored = rowOf(`workflow|${set.flows[0].name}`)?.versions.length > 0;
      assert.ok([503, isStored ? 200 : 409].includes(statuses[index]), `The set ${set.label} got ${statuses[index]}`);
      for (const { name, schedule } of set.flows) {
        const found = {
          versions: rowOf(`workflow|${name}`)?.versions.length ?? 0,
          entries: audited.filter((each) => each === name).length,
          ticks: scope.row(`schedule|${name}`) !== undefined,
          isTriggered: triggers.includes(name),
        };
        const [ticks, isTriggered] = [schedule?.cron, schedule?.on].map((each) => isStored && each !== undefined);
        const expected = { versions: Number(isStored), entries: Number(isStored), ticks, isTriggered };
        assert.deepEqual(found, expected, `${name} has ${JSON.stringify(found)}, and not ${JSON.stringify(expected)}`);
      }
      if (isStored) landed.push(set);
    }
    const rivals = landed.filter(({ label }) => label !== "other");
    assert.ok(rivals.length <= 1, "Two sets gave one version different contents");
    assert.equal(rowOf("workflow|shared")?.versions.length ?? 0, landed.length);
    // A schedule that stayed in force would tick when another scenario lets years pass.
    for (const { name, schedule } of landed.flatMap(({ flows }) => flows))
      if (schedule?.cron) await scope.must("POST", `/workflows/${name}/versions/1.0.0/disable`);
  };
}
