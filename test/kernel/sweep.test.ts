import { expect, test } from "vitest";
import { z } from "zod";
import { Sweeper } from "../../src/kernel/dispatch/sweep.ts";
import { Keyring } from "../../src/storage/keyring.ts";
import { openStorage } from "../../src/storage/storage.ts";
import { useFrozenTime } from "../support/frozen-time.js";
import { memoryStore } from "../support/memory-store.js";

const time = useFrozenTime();
const jobRow = { prefix: "job", schema: z.number(), dueAtMs: (atMs) => atMs };
const MINUTE_MS = 60_000;

/** Every message of a commit is lost. Each listing of due rows takes `listingMs`. */
function setUp({ listingMs = 0 } = {}) {
  const [memory, keyring] = [memoryStore(), new Keyring("k".repeat(32), [])];
  const seen = { listed: [], woken: [] };
  const store = {
    ...memory,
    list(partition, range) {
      if (partition !== "$agenda" && seen.listed.push(partition)) time.pass(listingMs);
      return memory.list(partition, range);
    },
    async send(text) {
      const { scope, more = [] } = JSON.parse(text);
      seen.woken.push(scope, ...more);
    },
  };
  const { rows } = openStorage({ ...memory, send: async () => undefined }, keyring, { testClock: false });
  const sweeper = new Sweeper({ ...openStorage(store, keyring, { testClock: false }), batchSize: 100 });
  return {
    addJob: (scope, id, inMs) => rows.commitIfUnchanged(scope, { type: jobRow, id, after: Date.now() + inMs }),
    async sweepAfter(spanMs) {
      time.pass(spanMs);
      Object.assign(seen, { listed: [], woken: [] });
      await sweeper.sweep();
      return { ...seen };
    },
  };
}

const [NOTHING, WOKEN] = [
  { listed: [], woken: [] },
  { listed: ["s"], woken: ["s"] },
];

test("a scope is listed before its row is due and after, and not while its message is on the way", async () => {
  const { addJob, sweepAfter } = setUp();
  await addJob("s", "a", 5 * MINUTE_MS);
  const sweeps = [await sweepAfter(4 * MINUTE_MS), await sweepAfter(MINUTE_MS), await sweepAfter(MINUTE_MS)];
  expect(sweeps).toEqual([WOKEN, NOTHING, WOKEN]);
});

test.each([
  ["an old mark", 0],
  ["a mark that was written a moment before the listing", 4 * MINUTE_MS - 1000],
])("a row that joins %s is found by the next sweep", async (_mark, markedAfterMs) => {
  const { addJob, sweepAfter } = setUp();
  time.pass(markedAfterMs);
  await addJob("s", "a", 5 * MINUTE_MS - markedAfterMs);
  await sweepAfter(4 * MINUTE_MS - markedAfterMs);
  await addJob("s", "b", MINUTE_MS + 30_000);
  expect(await sweepAfter(MINUTE_MS)).toMatchObject({ woken: expect.arrayContaining(["s"]) });
});

test("a row beyond the horizon, in a minute that was listed, gets its message in time", async () => {
  const { addJob, sweepAfter } = setUp();
  await addJob("s", "a", 5 * MINUTE_MS + 50_000);
  expect([(await sweepAfter(4 * MINUTE_MS)).woken, await sweepAfter(MINUTE_MS)]).toEqual([[], WOKEN]);
});

test("a sweep that runs out of time is followed by one that begins with the scopes it left", async () => {
  const { addJob, sweepAfter } = setUp({ listingMs: 500 });
  // A sweep has time to begin 90 scopes, and may have up to 40 more in hand. So one cannot list these, and two can.
  const scopes = Array.from({ length: 170 }, (_, index) => `s${index}`);
  await Promise.all(scopes.map((scope) => addJob(scope, "a", 0)));
  const [first, second] = [await sweepAfter(MINUTE_MS), await sweepAfter(0)];
  expect(first.woken.length).toBeLessThan(scopes.length);
  expect(new Set([...first.woken, ...second.woken]).size).toBe(scopes.length);
});
