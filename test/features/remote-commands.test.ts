import { expect, test } from "vitest";
import { weirCommand } from "../support/cli.js";
import { useService } from "../support/service.js";

const { weir, mock } = useService();

test("commands against a service print tables or JSON, and end with a code that tells why", async () => {
  const scope = await weir.scope();
  const env = { WEIR_URL: weir.url, WEIR_KEY: await scope.key("admin") };
  const run = (line, input) => weirCommand(line.split(" "), { env, input });
  await run("secrets set token", "hush-hush\r\n");
  await scope.publish(`use: {secrets: [token]}
do: [{hear: {listen: {to: {any: []}}}}, {send: {call: http, with: {method: get, endpoint: {uri: '${mock.url}', authentication: {bearer: {use: token}}}}}}]`);
  for (const id of ["a", "b", "c"]) await scope.start({ id, subject: `\u001b[31m${id}` });
  await run("events send go --instance a");
  await scope.until({ id: "a" }, "completed");
  expect(mock.requests[0].headers.authorization).toBe("Bearer hush-hush");
  expect((await run("instances --status completed")).out).toMatch(
    /^ID +WORKFLOW +STATUS.*\na +test 1.0.0 +completed +\\u001b\[31ma/,
  );
  expect((await run("instances --id-prefix b --from 2020-01-01")).out).toMatch(/^ID .*\nb .*\n$/);
  expect((await run("counts")).out).toMatch(/\nwaiting +2\n.*\ncompleted +1\n/);
  const dry = JSON.parse((await run("bulk cancel --id-prefix none --except-manual --dry-run --json")).out);
  const confirmed = JSON.parse((await run(`operations confirm ${dry.id} --json`)).out);
  expect(confirmed).toMatchObject({ confirms: dry.id, exceptManual: true, status: "completed" });
  expect(JSON.parse((await run("bulk cancel --status waiting --json")).out)).toMatchObject({ done: 2 });
  const codes = await Promise.all(
    ["bulk cancel", "nonsense", "resume a", "usage --url http://127.0.0.1:1"].map(
      async (line) => (await run(line)).code,
    ),
  );
  expect(codes).toEqual([2, 2, 3, 4]);
});

test("an empty or dotted name never reaches the scope above it, and a faulty secret is not printed", async () => {
  const scope = await weir.scope();
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const results = await Promise.all([
    weirCommand(["secrets", "delete", ".."], { env }),
    weirCommand(["events", "send", "a", "--instance", ""], { env }),
    weirCommand(["secrets", "set", "a", "--object"], { env, input: '{"a": hush}' }),
  ]);
  expect(results.map(({ code, log }) => `${code} ${log}`)).toEqual([
    '3 The name cannot be "..".\n',
    '3 The id cannot be "".\n',
    expect.stringMatching(/^2 -:1:1: [^{]*$/),
  ]);
  expect([(await scope.call("DELETE", "/secrets/..")).status, (await scope.call("GET", "")).status]).toEqual([
    404, 200,
  ]);
});
