import { expect, test } from "vitest";
import { rowsRead, rowsWrittenByStarts } from "../support/row-counts.js";

test("a page and the counts read about as many rows among 10,000 instances as among 1,000", {
  timeout: 200_000,
}, async () => {
  const [few, many] = [await rowsRead(1000), await rowsRead(10_000)];
  for (const [query, { rows, items }] of Object.entries(many)) {
    expect(items, query).toBe(few[query].items);
    expect(rows, query).toBeLessThanOrEqual(1.25 * few[query].rows);
    expect(rows, query).toBeLessThan(400);
  }
  expect([many["label=kind:common"].items, many["label=kind:rare"].items, many.counts.rows]).toEqual([40, 20, 1]);
});

test("a start writes its count, and one row for a subject", async () => {
  const written = await rowsWrittenByStarts();
  expect(Object.fromEntries(Object.entries(written).map(([name, { alone }]) => [name, alone]))).toEqual({
    // The snapshot, its listed row, its subscription or due row, and the counts.
    waits: 4,
    ends: 4,
    "waits, with a subject": 5,
    "ends, with a subject": 5,
  });
});
