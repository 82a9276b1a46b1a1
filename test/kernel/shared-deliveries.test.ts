import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { SharedDeliveries } from "../../src/kernel/execute/shared-deliveries.ts";

/** Sends two answers. The first one's read is slow, and gives a snapshot in which the instance waits for these. */
async function answersTaken(awaitedAtFirst) {
  const steps = [];
  const shared = new SharedDeliveries(async (_scope, _id, give) => {
    const draft = { instance: { bookmarks: steps.length === 0 ? await sleep(1, awaitedAtFirst) : [2], inbox: [] } };
    give(draft);
    steps.push(draft.instance.inbox);
    return draft.instance;
  });
  const answer = (bookmark) =>
    shared.deliver({ id: "scope" }, "parent", ({ instance }) => {
      if (instance.bookmarks.includes(bookmark)) instance.inbox = [...instance.inbox, bookmark];
    });
  await Promise.all([answer(1), answer(2)]);
  return steps;
}

test("an answer that comes while the instance is read shares the step", async () => {
  expect(await answersTaken([1, 2])).toEqual([[1, 2]]);
});

test("an answer is not dropped on a snapshot that is older than itself", async () => {
  expect(await answersTaken([])).toEqual([[], [2]]);
});
