import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { canonicalJson } from "../../src/base/json.ts";
import { readFolder } from "../../src/cli/apply/folder.ts";
import { manifestText } from "../../src/cli/apply/manifest-text.ts";
import { parseYaml } from "../../src/language/reading/yaml.ts";
import { flow, treeWith } from "../support/apply.js";
import { blocksIn } from "../support/docs.js";

const refusalOf = (files) =>
  readFolder(treeWith(files)).then(
    () => "accepted",
    ({ message }) => message,
  );

test.each([
  ["variables: {}\ngroup: {}", /weir.yaml:2:1: error: "group" is not a field here. Did you mean "groups"\?/],
  ["limits:\n  maxActive: many", /:2:3: error: Expected a number/],
  ["variables:\n  a:", /:2:3: error: "a" is blank. A variable needs a value/],
  ["limits:\n  maxActive:", /:2:3: error: "maxActive" is blank. Expected a number/],
  ["hooks:\n  orders: {type: ''}", /:2:12: error: "type" is blank. Give it a value/],
  ["connections:\n  a:\n    kind: microsoft365\n    tenantId:\n", /:4:5: error: "tenantId" is blank/],
  ["groups:\n  a b: [x]", /:2:3: error: A group's name/],
  ["groups:\n  Ops: [x]\n  ops: [y]", /:3:3: error: "ops" is a duplicate/],
  ["hooks:\n  __proto__: {type: a}", /:2:3: error: This name is reserved/],
  ["throttles:\n  a: {host: a.example, requests: 1}", /:2:3: error: "per" is missing|A rate needs both/],
  ["alerts:\n  on: [faulted]", /:1:1: error: Give `emails` or a `webhook`/],
  ["secrets:\n  a: hunter2", /:2:3: error: A credential cannot stand in this file/],
  ["secrets:\n  a: {env: hunter2!}", /:2:7: error: Expected the name of an environment variable/],
  ["secrets:\n  a: {env: A, value: hunter2}", /:2:15: error: "value" is not a field here/],
  ["secrets:\n  a: 'hunter2", /:2:\d+: error: This is not valid YAML/],
  ["secrets: hunter2", /:1:1: error: Expected a mapping/],
  ["connections:\n  a: {kind: microsoft365, tenantId: t, clientId: c, clientSecret: hunter2}", /A credential cannot/],
])("a mistake in %j is told at its place, and no credential is quoted", async (text, expected) => {
  const message = await refusalOf({ "weir.yaml": text });
  expect(message).toMatch(expected);
  expect(message).not.toContain("hunter2");
});

test("a folder's own mistakes are all told at once", async () => {
  const message = await refusalOf({
    "a.yaml": flow("a"),
    "b.yaml": flow("a"),
    "c.yaml": "do: [",
    "sub/weir.yaml": "variables: {}",
  });
  expect(message).toMatch(/b.yaml:1:.* a 1.0.0 is also in .*a.yaml.*c.yaml:1:.*sub.weir.yaml:1:1: .* one manifest/s);
  expect(await refusalOf({ "notes.txt": "", "weir.yaml": "# Nothing yet" })).toMatch(/holds no workflow/);
});

test("files that are not workflows are passed over, and Windows' line ends and mark change nothing", async () => {
  const { manifest, workflows, warnings } = await readFolder(
    treeWith({
      "Weir.yml": "\ufeffgroups:\r\n  Ops: [Ann]\r\n",
      "a.YAML": flow("a"),
      "package.json": "{}",
      ".github/ci.yml": "[",
      "node_modules/b.yaml": flow("b"),
    }),
  );
  expect([manifest, workflows.map(({ name }) => name)]).toEqual([{ groups: { ops: ["ann"] } }, ["a"]]);
  expect(warnings).toEqual([expect.stringContaining("package.json is passed over")]);
});

test("any variable is written so that it is read back the same", () => {
  const awkward = fc.constantFrom(
    { "<<": { a: 1 } },
    12345678901234567890n,
    1e21,
    "0o7",
    "1e3",
    " a\n\n",
    "\u00a0a",
    "“a”",
  );
  fc.assert(
    fc.property(fc.oneof(awkward, fc.jsonValue({ stringUnit: "binary" }), fc.jsonValue()), (value) => {
      const manifest = { variables: { value } };
      expect(canonicalJson(parseYaml(manifestText(manifest)).value)).toBe(canonicalJson(manifest));
    }),
    { seed: 17, numRuns: 200 },
  );
});

test("the editors' schema takes the example and the docs' manifest, and refuses mistakes", () => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(
    JSON.parse(readFileSync("dist/manifest.schema.json", "utf8")),
  );
  const inDocs = blocksIn("docs/apply.md", "yaml").find((text) => text.startsWith("# yaml-language"));
  const texts = [
    readFileSync("examples/product/weir.yaml", "utf8"),
    inDocs,
    "group: {}",
    "secrets: {a: word}",
    "hooks: {a: {}}",
  ];
  expect(texts.map((text) => isValid(parse(text)))).toEqual([true, true, false, false, false]);
});
