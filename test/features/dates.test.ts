import { expect, test } from "vitest";
import { event, send } from "../support/events.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const IN_NEW_YORK = { metadata: { timeZone: "America/New_York" } };
/** Still 30 June in New York. */
const data = { at: "2027-07-01T02:00:00.000Z" };
const DAY = 'fromdate | strflocaltime("%F")';

test.each(["one", "all"])("each workflow's `schedule.on.%s` filters in its own zone", async (strategy) => {
  const scope = await weir.scope();
  const filter = (type) => ({ with: { type, data: `\${ (.at | ${DAY}) == "2027-06-30" }` } });
  const on = strategy === "one" ? { one: filter("a") } : { all: [filter("a"), filter("b")] };
  const body = `schedule: ${JSON.stringify({ on })}\ndo: [{nothing: {set: {}}}]`;
  await scope.publish(body, { name: "utc" });
  await scope.publish(body, { name: "local", ...IN_NEW_YORK });
  for (const type of ["a", "b"]) await send(scope, event(type, { data }));
  await expect.poll(() => scope.all("/instances?workflow=local")).toHaveLength(1);
  expect(await scope.all("/instances?workflow=utc")).toEqual([]);
});

test("the same correlation finds each workflow's instances by that workflow's zone", async () => {
  const scope = await weir.scope();
  const correlate = { day: { from: `.data.at | ${DAY}`, expect: "${ .day }" } };
  const tasks = [{ hear: { listen: { to: { one: { with: { type: "a" }, correlate } } } } }];
  const waiting = [];
  for (const [name, options] of [["local", IN_NEW_YORK], ["utc"]]) {
    await scope.publish(tasks, { name, ...options });
    for (const day of ["2027-06-30", "2027-07-01"])
      waiting.push(await scope.until(await scope.start({ input: { day } }, name), "waiting"));
  }
  await send(scope, event("a", { data }));
  await expect
    .poll(() => Promise.all(waiting.map(async (each) => (await scope.get(each)).status)))
    .toEqual(["completed", "waiting", "waiting", "completed"]);
});

test.each([
  "2127-03-01T05:00:00.0000000",
  "2127-03-01 12:00:00 +0200",
  "21270301T100000Z",
  "Sat, 01 Mar 2127 10:00:00 GMT",
  `/Date(${Date.UTC(2127, 2, 1, 10)})/`,
])("`metadata.until` reads %s, as a value or from an expression", async (at) => {
  const scope = await weir.scope();
  const branches = [at, ".at"].map((until, index) => ({ [`pause${index}`]: { wait: "PT0S", metadata: { until } } }));
  await scope.publish([{ both: { fork: { branches } } }], IN_NEW_YORK);
  const { waitingFor } = await scope.until(await scope.start({ input: { at } }), "waiting");
  expect(waitingFor.map(({ until }) => until)).toEqual(["2127-03-01T10:00:00.000Z", "2127-03-01T10:00:00.000Z"]);
});

test("an hourly schedule runs in both of New York's hours from 01:00", async () => {
  const scope = await weir.scope();
  const { now } = await weir.advance("PT1S");
  await weir.advance(`PT${Math.round((Date.parse("2099-11-01T04:30Z") - Date.parse(now)) / 1000)}S`);
  await scope.publish(
    "schedule: {cron: '0 * * * *'}\ndo: [{tell: {set: '${ now | strflocaltime(\"%H %Z\") }'}}]",
    IN_NEW_YORK,
  );
  const outputs = async () =>
    Promise.all((await scope.all("/instances?status=completed")).map(async (each) => (await scope.get(each)).output));
  for (const count of [1, 2, 3]) {
    await weir.advance("PT1H");
    await expect.poll(outputs).toHaveLength(count);
  }
  expect(await outputs()).toEqual(["02 EST", "01 EST", "01 EDT"]);
});
