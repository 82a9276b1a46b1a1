import { expect, test } from "vitest";
import { useWatchedOffice } from "../support/watches.js";

const begin = useWatchedOffice("http://weir.internal");

test("a list stays watched for an instance that has moved, although both versions are then disabled", async () => {
  const { scope, filter, add, pass, read, watches } = await begin();
  const hear = { hear: { listen: { to: { one: filter("item.created") } } } };
  await scope.publish([hear]);
  const instance = await scope.start();
  await pass();
  await scope.publish([{ pad: { set: {} } }, hear, { title: { set: "${ [.[0].Title] }" } }], { version: "2.0.0" });
  await scope.publish([{ nothing: { set: {} } }], { version: "3.0.0" });
  await pass("PT1H");
  await scope.ok("POST", `/instances/${instance.id}/migrate`, { version: "2.0.0" });
  for (const version of ["1.0.0", "2.0.0"]) await scope.ok("POST", `/workflows/test/versions/${version}/disable`);
  await pass("PT1H");
  expect(await watches()).toHaveLength(1);
  add({ Title: "Ski trip" });
  await read();
  expect((await scope.get(instance)).output).toEqual(["Ski trip"]);
});
