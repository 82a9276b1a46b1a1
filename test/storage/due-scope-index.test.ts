import { expect, test } from "vitest";
import { DueScopeIndex } from "../../src/storage/due-scope-index.ts";
import { memoryStore } from "../support/memory-store.js";

test("a commit that lands after a sweep has dropped its mark is marked again", async () => {
  let nowMs = Date.UTC(2030, 0, 1);
  const store = memoryStore();
  const index = new DueScopeIndex({ storeOf: async () => store }, { nowMs: () => nowMs });
  const mark = await index.mark("late", nowMs);
  nowMs += 5 * 60_000;
  await index.drop(store, [mark]);
  await index.confirm(mark);
  expect(await index.list(store, nowMs)).toMatchObject([{ scope: "late", minuteMs: nowMs }]);
});
