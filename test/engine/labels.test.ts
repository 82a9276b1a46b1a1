import { describe, expect, test } from "vitest";
import { read, run } from "../support/engine.js";

const labelling = (labels, more) => ({ set: { n: 7 }, metadata: { labels }, ...more });
const bodyOf = (...tasks) => `do: ${JSON.stringify(tasks.map((task, index) => ({ [`t${index}`]: task })))}`;
const ignoredIn = ({ history }) => history.filter(({ type }) => type === "label.ignored");
const many = (count, prefix, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [prefix + index, value]));

test.each([
  [".n", "7"],
  ["${ .n + 1 }", "8"],
  ["$output.n == 7", "true"],
  ["$input.given", "12345678901"],
  ["in review", "in review"],
  ["Tromsø", "Tromsø"],
  ["length", "length"],
  ["${ length }", "1"],
  ['${ "v1.2" }', "v1.2"],
  [3, "3"],
  [false, "false"],
  ["", ""],
  [".missing", undefined],
])("the rule %j gives the label %j", (rule, label) => {
  const body = bodyOf(labelling({ a: rule }));
  expect(read(body).warnings).toEqual([]);
  expect(run(body, { given: 12345678901 }).labels.a).toBe(label);
});

test("a task that is skipped or fails sets no label", () => {
  const failing = labelling({ b: "x" }, { output: { as: "error" } });
  expect(run(bodyOf(labelling({ a: "x" }, { if: "false" }), failing))).toMatchObject({ status: "faulted" });
  expect(run(bodyOf(labelling({ a: "x" }, { if: "false" }), failing)).labels).toEqual({});
});

test("the history has each change once, across slices", () => {
  const body = bodyOf(labelling({ a: "x", b: "y" }), labelling({ a: "x" }), labelling({ a: null, c: null }));
  const { history, labels } = run(body, {}, { stepsPerSlice: 1 });
  expect(history.flatMap((entry) => entry.labels ?? [])).toEqual([{ a: "x", b: "y" }, { a: null }]);
  expect(labels).toEqual({ b: "y" });
});

test("an eleventh label is left out, unless the same task makes room", () => {
  const full = labelling(many(10, "a", "x"));
  const crowded = run(bodyOf(full, labelling({ extra: "x", a0: "new" })));
  expect(crowded.labels).toEqual({ ...many(10, "a", "x"), a0: "new" });
  expect(ignoredIn(crowded)).toMatchObject([{ label: "extra", message: "An instance can have 10 labels." }]);
  const swapped = labelling({ ...many(10, "b", "y"), ...many(10, "a", null) });
  expect(run(bodyOf(full, swapped)).labels).toEqual(many(10, "b", "y"));
});

describe("whatever else a definition has there is published, and runs to the same result", () => {
  test.each([
    ["a list", ["finance", "eu"], 0],
    ["a text", "finance", 0],
    ["text that is not jq", { owner: "ann@example.com" }, 1],
    ["an undeclared secret", { key: "$secrets.key | ascii_upcase" }, 1],
    ["a mapping as a value", { owner: { name: "Ann" } }, 1],
    ["a name with a colon", { "a:b": "c" }, 1],
    ["a long value", { note: "x".repeat(257) }, 1],
    ["too many", many(300, "a", "x"), 10],
  ])("%s", (_, labels, ignored) => {
    const warnings = [read(bodyOf(labelling(labels))), read(bodyOf({ set: {} }), { metadata: { labels } })];
    for (const each of warnings)
      expect(new Set(each.warnings.map(({ code }) => code))).toEqual(new Set(["label-not-set"]));
    const ran = run(bodyOf(labelling(labels)));
    expect([ran.status, ran.output, ignoredIn(ran).length]).toEqual(["completed", { n: 7 }, ignored]);
  });

  test.each([".n.deeper", "[.n]", "${ empty }", "${ error }", "${ halt }", '"x" * 257'])("%s", (rule) => {
    const ran = run(bodyOf(labelling({ bad: rule, good: "x" })));
    expect([ran.output, ran.labels]).toEqual([{ n: 7 }, { good: "x" }]);
  });
});
