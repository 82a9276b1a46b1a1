import { appendFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { compose, exported, treeOf } from "../importers/exports.js";
import { zipOf } from "../support/archives.js";
import { weirCommand } from "../support/cli.js";
import { blocksIn } from "../support/docs.js";
import { runImported } from "../support/flows.js";
import { startHost } from "../support/host.js";

const teams = { type: "OpenApiConnection", inputs: { host: { connectionName: "shared_teams", operationId: "Post" } } };
const get = (uri, more) => ({ type: "Http", inputs: { method: "GET", uri, ...more } });
const answering = (title, defaultValue) =>
  exported(
    title,
    { Answer: { type: "Response", inputs: { statusCode: 200, body: "@parameters('site')" } } },
    {
      parameters: { site: { type: "String", defaultValue } },
    },
  );

function workspace(files) {
  const cwd = treeOf(files);
  const weir = (args, env) => weirCommand(args, { cwd, env });
  return {
    weir,
    path: (name) => join(cwd, name),
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    async import(path, ...flags) {
      const result = await weir(["import", path, "--out", "out", "--json", ...flags]);
      return { ...result, ...JSON.parse(result.out) };
    },
  };
}

test("the guide's example has the task that the guide shows, and passes its starter test", async () => {
  const [excerpt] = blocksIn("docs/guide/power-automate.md", "yaml");
  const { weir, read } = workspace({});
  const { code } = await weir(["import", resolve("examples/import/leave-request.json"), "--out", "flows"]);
  expect(code).toBe(0);
  expect(parse(read("flows/leave-request.yaml")).do).toEqual(expect.arrayContaining(parse(excerpt)));
  expect((await weir(["test", "."])).out).toMatch(/\n1 passed, 0 failed/);
});

test("a folder's report says what is ready, what blocks the rest and what is over the quota", async () => {
  const everyMinute = { triggers: { Tick: { type: "Recurrence", recurrence: { frequency: "Minute", interval: 1 } } } };
  const loop = { type: "Foreach", foreach: "@body('List')", actions: { Get: get("https://api.example.com/a") } };
  const space = workspace({
    "in/a.json": exported("Busy", { List: get("https://api.example.com/"), Each: loop }, everyMinute),
    "in/b.json": exported("Odd", { "Odd\n\u001b[2J": { type: "Unheard" }, Post: teams }),
    "in/c.zip": zipOf({ "../../../escape.json": exported("../Chat", { Greet: compose(1), Post: teams }) }),
    "in/d.json": '{"definition": ',
  });
  const { code, flows, summary, unreadable } = await space.import("in");
  expect([code, unreadable.length]).toEqual([1, 1]);
  expect(flows[2]).toMatchObject({
    name: "chat",
    file: "out/chat.yaml",
    complete: false,
    actions: 2,
    translated: 1,
    todo: [{ action: "Post" }],
  });
  expect(flows[0].requests).toMatchObject({ perRun: 11, perDay: 11 * 1440 });
  expect(summary).toMatchObject({
    flows: 3,
    ready: 1,
    overQuota: ["busy"],
    blockers: [{ flows: ["odd", "chat"] }, { flows: ["odd"] }],
  });
  expect(readdirSync(space.path("."))).toEqual(["in", "out"]);
  expect(readdirSync(space.path("out")).filter((name) => !/\.test\.|^\./.test(name))).toEqual([
    "busy.yaml",
    "chat.yaml",
    "odd.yaml",
  ]);
  const { out } = await space.weir(["import", "in", "--out", "out"]);
  expect(out).toContain("1 of 3 flows is ready.");
  expect(out).toContain("  To do: Odd \\u001b[2J: ");
});

test("input that gives no flow gets a message, and nothing is written", async () => {
  const { weir, path } = workspace({ "a.json": "{}" });
  expect(await weir(["import", "b.json", "--out", "out"])).toMatchObject({
    code: 2,
    log: "b.json: There is no such file.\n",
  });
  expect(await weir(["import", "a.json", "--out", "out"])).toMatchObject({
    code: 1,
    log: expect.stringMatching(/^a.json: There is no flow/),
  });
  expect(readdirSync(path("."))).toEqual(["a.json"]);
});

test("a second import replaces its own files, and keeps a person's work and links", async () => {
  const space = workspace({ "a.json": answering("A", "one"), "b.json": answering("B", "two"), "mine.txt": "mine" });
  await space.import("a.json");
  appendFileSync(space.path("out/a.test.yaml"), "# mine\n");
  appendFileSync(space.path("out/weir.yaml"), "  mine: 1 # too\n");
  symlinkSync("../mine.txt", space.path("out/b.test.yaml"));
  writeFileSync(space.path("a.json"), JSON.stringify(answering("A!", "one")));
  expect((await space.import("a.json")).kept).toEqual(["out/a.test.yaml"]);
  expect([space.read("out/a.yaml"), space.read("out/a.test.yaml")]).toEqual([
    expect.stringContaining("A!"),
    expect.stringContaining("# mine"),
  ]);

  expect((await space.import("b.json", "--force")).kept).toEqual([]);
  expect(parse(space.read("out/weir.yaml")).variables).toEqual({ site: "one", mine: 1, site_b: "two" });
  expect(space.read("mine.txt")).toBe("mine");
});

test("what is imported can be applied once its blanks are filled, and each flow keeps its own value", async ({
  onTestFinished,
}) => {
  const secret = "s3cr3t-Pa55";
  const signedIn = get("https://api.example.com/", {
    authentication: { type: "Basic", username: "u", password: secret },
  });
  const space = workspace({
    "in/a.json": answering("A", "one"),
    "in/b.json": answering("B", "two"),
    "in/c.json": answering("C", ""),
    "in/d.json": exported("D", { Get: signedIn }),
    "in/e.json": exported("E", { Note: compose(`It is ${secret}.`) }),
  });
  const { flows, out } = await space.import("in");
  expect(flows.map(({ complete }) => complete)).toEqual([true, true, true, true, false]);
  expect([out, ...readdirSync(space.path("out")).map((name) => space.read(`out/${name}`))].join()).not.toContain(
    secret,
  );

  const host = await startHost();
  onTestFinished(() => host.stop());
  const env = { WEIR_URL: host.url, WEIR_KEY: host.key, WEIR_SCOPE: "moved", [flows[3].needs.secrets[0].env]: secret };
  expect(await space.weir(["apply", "out"], env)).toMatchObject({
    code: 1,
    log: expect.stringContaining("needs a value"),
  });
  writeFileSync(space.path("out/weir.yaml"), space.read("out/weir.yaml").replace("site_c:", "site_c: three"));
  expect((await space.weir(["apply", "out"], env)).code).toBe(0);
  const scope = host.inScope("moved");
  const outputs = ["a", "b", "c"].map(
    async (name) => (await scope.rest(await scope.start({ input: {} }, name))).output,
  );
  expect(await Promise.all(outputs)).toEqual(["one", "two", "three"]);
});

test("a workflow that is published by itself has its parameters' values, and the scope's come first", async () => {
  const values = { text: 'a "b" \\(c) }', count: -3, isOn: true, isOff: false, map: { list: [1] } };
  const parameters = Object.fromEntries(Object.entries(values).map(([name, defaultValue]) => [name, { defaultValue }]));
  const body = Object.fromEntries(Object.keys(values).map((name) => [name, `@parameters('${name}')`]));
  const actions = { Answer: { type: "Response", inputs: { statusCode: 200, body } } };
  const space = workspace({
    "a.json": JSON.stringify({ parameters, triggers: { manual: { type: "Request" } }, actions }),
  });
  await space.import("a.json");
  const workflow = { yaml: space.read("out/a.yaml") };
  const variables = { text: "", count: 0, isOn: false, isOff: true, map: {} };
  const outputs = [{}, variables].map((each) => runImported(workflow, {}, { variables: each }).output);
  expect(outputs).toEqual([values, variables]);
});

test("a starter test has the site that its input names", async () => {
  const parameters = { dataset: "@triggerBody()['siteUrl']", "parameters/method": "GET", "parameters/uri": "_api/web" };
  const inputs = { host: { connectionName: "shared_sharepointonline", operationId: "HttpRequest" }, parameters };
  const schema = { type: "object", properties: { siteUrl: { type: "string" } }, required: ["siteUrl"] };
  const space = workspace({
    "in/a.json": JSON.stringify({
      triggers: { manual: { type: "Request", kind: "Button", inputs: { schema } } },
      actions: { Ask: { type: "OpenApiConnection", inputs } },
    }),
  });
  await space.import("in");
  const { sites, tests } = parse(space.read("out/a.test.yaml"));
  expect(Object.keys(sites)).toEqual([tests[0].input.siteUrl]);
});
