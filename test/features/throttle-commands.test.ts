import { expect, test } from "vitest";
import { folderWith, weirCommand } from "../support/cli.js";
import { definition } from "../support/definition.js";
import { commandIn } from "../support/docs.js";
import { useService } from "../support/service.js";

const { weir, mock } = useService();

test("the documented command sets a throttle, which can be listed and deleted", async () => {
  const scope = await weir.scope();
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const run = (line) => weirCommand(line.split(" "), { env });
  await run(commandIn("docs/throttles.md", "throttles set"));
  expect((await run("throttles")).out).toMatch(/^NAME.*\npartner +api.example.com +5 +PT1S/);
  expect((await run("throttles delete partner")).code).toBe(0);
  expect(await scope.all("/throttles")).toEqual([]);
});

test("an instance's status names the throttle that it waits for", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/throttles/partner", { host: "127.0.0.1", requests: 1, per: "P1D" });
  const get = `{call: http, with: {method: get, endpoint: '${mock.url}/a'}}`;
  const { id } = await scope.until(await scope.begin(`do: [{first: ${get}}, {second: ${get}}]`), "waiting");
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const { out } = await weirCommand(["status", id], { env });
  expect(out).toContain(`second waits for: throttle partner GET ${mock.url}/a`);
});

test("in a workflow test, a mock's 429 holds back no other call", async () => {
  const get = (path) => `{call: http, with: {method: get, endpoint: 'https://a.test/${path}'}}`;
  const cwd = folderWith({
    "a.yaml": definition(`do: [{ask: {try: [{first: ${get("busy")}}], catch: {do: [{second: ${get("other")}}]}}}]`),
    "a.test.yaml": `mocks: [{url: '*/busy', status: 429, headers: {retry-after: '60'}}, {url: '*/other', body: fine}]
tests: [{name: falls back, expect: {status: completed, output: fine}}]`,
  });
  expect(await weirCommand(["test"], { cwd })).toMatchObject({ code: 0, out: expect.stringContaining("1 passed") });
});
