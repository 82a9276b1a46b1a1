// A loop of updates and their echoes comes to an end, a steady stream on one subject goes on, and no event is lost.
import assert from "node:assert/strict";
import { cloudEvent } from "../scope.js";
import { below, DAY_MS, pick, sleep } from "../virtual-time.js";

/** Faults can make an echo look like something else, which starts the loop's count again. */
const MOST_ROUNDS = 150;

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope();
  const endpoint = `\${ "https://api.test/${scope.id}/\\($workflow.id)/mark?ms=30" }`;
  await scope.publish("mark", [{ mark: { call: "http", with: { method: "patch", endpoint } } }], {
    schedule: { on: { one: { with: { type: "changed" } } } },
    metadata: { perSubject: pick(["skip", "queue", "parallel"]) },
  });
  const sent = [];
  function announce(subject) {
    const id = `c${sent.length}`;
    sent.push(id);
    return scope.must("POST", "/events", cloudEvent("changed", id, { subject }));
  }
  const instances = (subject) => [...scope.instances.values()].filter(({ snapshot }) => snapshot.subject === subject);
  const isStopped = ({ snapshot }) => snapshot.suspension?.reason === "echo-loop";

  async function loop() {
    const lagMs = pick([200, 3000, 40_000]);
    for (let rounds = 0; !instances("echoed").some(isStopped); rounds++) {
      assert.ok(rounds < MOST_ROUNDS, `The loop is still going after ${rounds} rounds`);
      await sleep(lagMs + below(lagMs / 5));
      await announce("echoed");
      const isAtRest = (each) => each.hasEnded || isStopped(each);
      await scope.until(
        "the round to end",
        () => instances("echoed")[rounds] && instances("echoed").every(isAtRest),
        DAY_MS,
      );
    }
    const held = instances("echoed").find(isStopped);
    assert.ok(held.entries("instance.started").length === 0, `${held.id} ran although it was stopped`);
    await scope.call("POST", `/instances/${held.id}/resume`);
  }

  /** It begins once the faults are over, since an outage would put a gap in the stream. */
  async function stream() {
    await scope.untilIdle();
    const gapMs = pick([500, 4000]);
    for (let count = 8 + below(isBrief ? 1 : 8); count > 0; count--)
      await Promise.all([announce("busy"), sleep(gapMs)]);
  }

  return async () => {
    for (const part of some([loop, stream])) await part();
    await scope.untilIdle();
    const all = [...scope.instances.values()];
    for (const { id, status } of all) assert.equal(`${id} is ${status}`, `${id} is completed`);
    assert.ok(
      !instances("busy").some((each) => each.entries("instance.suspended").length > 0),
      "The stream was stopped",
    );
    const entries = all.flatMap((each) => [...each.entries("instance.created"), ...each.entries("start.skipped")]);
    for (const id of sent)
      assert.ok(
        entries.some(({ event }) => event.id === id),
        `The event ${id} was lost`,
      );
  };
}
