// An acknowledged event starts its workflow once, or is recorded as skipped, and a subject has one instance at a time.
import assert from "node:assert/strict";
import { cloudEvent } from "../scope.js";
import { below, pick, sleep } from "../virtual-time.js";

export async function scenario(world, { isBrief }) {
  const scope = await world.createScope();
  const perSubject = pick(["skip", "queue", "parallel"]);
  await scope.publish("react", [{ rest: { wait: pick(["PT1S", "PT20S"]) } }], {
    schedule: { on: { one: { with: { type: "changed" } } } },
    metadata: { perSubject },
  });
  world.on("commit", (commit) => {
    if (commit.scope !== scope || perSubject === "parallel") return;
    const { subject } = commit.instance.snapshot;
    const running = [...scope.instances.values()].filter(
      (each) => each.snapshot.subject === subject && !each.hasEnded && each.status !== "pending",
    );
    assert.ok(running.length <= 1, `${running.length} instances are running on the subject ${subject}`);
  });

  const event = (index) => cloudEvent("changed", `c${index}`, { subject: pick(["x", "y"]) });
  const events = Array.from({ length: isBrief ? 2 : 3 + below(4) }, (_each, index) => event(index));
  async function send(body) {
    await sleep(below(pick([10, 3000])));
    await scope.must("POST", "/events", body);
  }
  return async () => {
    // The first two are also sent as a batch, so each arrives twice.
    await Promise.all([...events, events.slice(0, 2)].map(send));
    await scope.untilIdle();
    const instances = [...scope.instances.values()];
    const count = (type, id) =>
      instances.flatMap((each) => each.entries(type)).filter((entry) => entry.event.id === id).length;
    for (const { id } of events) {
      const starts = count("instance.created", id);
      const wasSkipped = perSubject === "skip" && count("start.skipped", id) > 0;
      assert.ok(starts === 1 || (starts === 0 && wasSkipped), `Under ${perSubject}, ${id} started ${starts} instances`);
    }
    for (const { id, status } of instances) assert.equal(`${id} is ${status}`, `${id} is completed`);
  };
}
