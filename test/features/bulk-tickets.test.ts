import { expect, test } from "vitest";
import { withTickets } from "../../src/features/bulk/tickets.ts";

test("a worker that has fallen behind does not give out again the tickets that it is counting", async () => {
  const rows = { read: async (_scope, _type, id) => ({ id, value: { ids: ["a", "b"], tries: 0, notBeforeMs: 0 } }) };
  const after = { dryRun: true, roster: { pages: 1, page: 0, offset: 0 } };
  const { also: given } = await withTickets(rows, "s", "op", { after }, 0);
  expect(given.map((ticket) => ticket.after.instance)).toEqual(["a", "b"]);
  const counted = given.map(({ type, id, after: value }) => ({ type, id, before: { id, value } }));
  expect((await withTickets(rows, "s", "op", { after, also: counted }, 0)).also).toEqual(counted);
});
