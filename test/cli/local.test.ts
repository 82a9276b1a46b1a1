import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BUILT_INS } from "../../src/built-ins.ts";
import { editorSchema } from "../../src/language/editor-schema.ts";
import { parseJsonText } from "../../src/language/text.ts";
import { execute, folderWith, MAIN, weirCommand } from "../support/cli.js";
import { definition } from "../support/definition.js";

const EXAMPLES = readdirSync("examples").filter((name) => name.endsWith(".yaml") && !name.includes(".test."));

test("`validate` gives the file, line, column and source of each finding, and loads no storage SDK", async () => {
  const cwd = folderWith({
    "bad.yaml": definition("do:\n  - a:\n      wait: soon").replaceAll("\n", "\r\n"),
    "latin.yaml": Buffer.from(definition("# café\ndo: []"), "latin1"),
    "warned.yaml": `\ufeff${definition("do: [{a: {try: [], catch: {retry: {}}}}]")}`,
    // A bundle names each module that it holds.
    "refuse.mjs": `export async function load(url, context, next) {
      const loaded = await next(url, context);
      if ((url + loaded.source).includes("node_modules/@azure/")) throw new Error("It loads @azure");
      return loaded;
    }`,
  });
  const guarded = (...args) =>
    execute(process.execPath, ["--no-warnings", "--loader", "./refuse.mjs", MAIN, ...args], { cwd });
  const [found, help, dev] = await Promise.all([
    guarded("validate", "bad.yaml", "latin.yaml", "warned.yaml"),
    guarded("--help"),
    guarded("test", "."),
  ]);
  expect(found.out).toMatch(
    /^bad.yaml:4:7: error: Expected a duration.*\n {8}wait: soon\n {8}\^\nwarned.yaml:2:\d+: warning \[unbounded-retry\]/,
  );
  expect([found.code, found.log]).toEqual([
    1,
    expect.stringMatching(/^latin.yaml:2:1: error: The encoding is not UTF-8/),
  ]);
  expect([help.code, dev.log]).toEqual([0, expect.stringContaining("@azure")]);
});

test("a failing test shows the difference, and a call that no mock answers", async () => {
  const cwd = folderWith({
    "a.yaml": definition("do: [{send: {call: http, with: {method: get, endpoint: 'https://a.test/{id}'}}}]"),
    "a.test.yaml":
      "mocks: [{url: '*/1', body: {n: 1, same: 0}}]\ntests:\n- {name: x, input: {id: 1}, expect: {output: {n: 2, same: 0}, maxRequests: 0}}\n- {name: y, expect: {status: faulted}}",
    "b.test.yaml": "tests:\n- {name: z, expect: {staus: waiting}}",
  });
  const { code, out } = await weirCommand(["test"], { cwd });
  expect(out).toMatch(/- maxRequests: 0\n.*\+ maxRequests: 1\n.*- {3}n: 2\n.*\+ {3}n: 1\n {10}same: 0/s);
  expect(out).toMatch(/No mock answers GET https:\/\/a.test\/.*b.test.yaml:2:\d+: error: "staus".*0 passed, 3 failed/s);
  expect(code).toBe(1);
});

test("the editor's schema takes the examples, and knows the built-ins", () => {
  const fits = new Ajv({ strict: false, inlineRefs: false }).compile(editorSchema(BUILT_INS));
  for (const name of EXAMPLES) expect(fits(parse(readFileSync(`examples/${name}`, "utf8"))), name).toBe(true);
  const approval = (more) =>
    fits(parse(definition(`do: [{a: {do: [{b: {call: approval, with: {title: T, assignees: a, ${more}}}}]}}]`)));
  expect(["rule: first", "rule: '${ .rule }'", "rule: most", "remind: P1D"].map(approval)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test.each([
  ['{"a": {"b": 1, "c": "\\"b\\": {"},\n "b": [{"b": 1}, {"b": 2}],\n "\\u0061": 2}', 3, /"a" is a duplicate/],
  ['{\n"a": 1,\n}', 3, /not valid JSON/],
  ['{\n"first": "a long enough text",\n"b": nope, "and": "more text"}', 3, /not valid JSON/],
])("JSON that is faulty gets the cause and the line (%#)", (text, line, message) => {
  expect(() => parseJsonText(text)).toThrow(expect.objectContaining({ line, message: expect.stringMatching(message) }));
});

test("each test starts at its own time, whatever the last one skipped", async () => {
  const waiting =
    "{name: x, input: {}, steps: [{expect: {status: waiting}}, {skip: P90D}], expect: {status: completed}}";
  const cwd = folderWith({
    "a.yaml": definition("do: [{pause: {wait: PT0S, metadata: {until: '2020-02-01T00:00:00Z'}}}]"),
    "a.test.yaml": `now: 2020-01-01T00:00:00Z\ntests: [${waiting}, ${waiting}]`,
    "b.test.yaml":
      "mocks: [{url: a, status: 500, answers: [{}]}]\ntests: [{name: y, steps: [{event: {type: a, dta: 1}}], expect: {status: waiting}}]",
  });
  expect((await weirCommand(["test"], { cwd })).out).toMatch(/either one answer.*2 passed, 1 failed/s);
});
