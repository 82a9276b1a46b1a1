// Wherever the compiled jq answers, real jq must give the same. JQ_SEED and JQ_ROUNDS give a longer search.
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromJson, toJson } from "../../src/base/json.ts";
import { everything, onlyWhatIsRead, RealJq } from "../../src/sandbox/jq/real.ts";
import { compileSubset } from "../../src/sandbox/jq/subset.ts";
import { IGNORING_INPUT } from "../../src/sandbox/jq/syntax/reads.ts";
import { evaluator } from "../support/engine.js";
import { OPERATORS, pattern, program, programOf, SHAPES, subject, value } from "./jq-programs.js";

const [real, sparing] = await Promise.all([RealJq.load(everything), RealJq.load()]);
const binding = (v) => ({ variable: (name) => (name === "v" ? v : undefined), nowMs: 1_500_000 });

const { JQ_SEED = 1, JQ_ROUNDS = 1 } = process.env;
const sample = (arbitrary, count) => fc.sample(fc.noBias(arbitrary), { seed: +JQ_SEED, numRuns: count * JQ_ROUNDS });

const CASES = sample(fc.tuple(value, value), 600);
let taken = 0;
const someCases = (count) => Array.from({ length: count }, () => CASES[taken++ % CASES.length]);

/** Gives how many of the cases, each an input and `$v`, the compiled jq answered. Real jq takes them in one call. */
function compare(text, cases) {
  const filter = compileSubset(text);
  const before = toJson(cases);
  const answers = cases
    .map(([input, v]) => ({ input, v, result: filter?.(input, binding(v)) }))
    .filter(({ result }) => result !== undefined);
  expect(toJson(cases), `${text} changed its input`).toBe(before);
  if (answers.length === 0) return 0;
  const each = `try ([${text}] | if length > 1 then . else .[0] end) catch {failed: .}`;
  const { value: results, message } = real.evaluate(`map(.result = (.v as $v | .input | ${each}))`, answers, binding());
  // jq refuses a constant key such as `{(1): 2}` as it compiles, so no workflow can have one.
  if (message?.endsWith("as object key")) return 0;
  expect(message, text).toBeUndefined();
  expect
    .soft(
      answers.map((answer) => toJson(answer)),
      text,
    )
    .toEqual(results.map((answer) => toJson(answer)));
  return answers.length;
}

const sum = (counts) => counts.reduce((a, b) => a + b);

test("each form and function agrees with jq, also on whether it fails", () => {
  const unanswered = SHAPES.filter((shape) => {
    const texts = sample(programOf(shape), 5).map((text) => `try [${text}] catch "failed"`);
    return sum(texts.map((text) => compare(text, someCases(60)))) === 0;
  });
  expect(unanswered).toEqual([]);
});

test("random programs agree with jq", () => {
  const texts = sample(program, 900).map((text, at) => (at % 2 ? text : `try (${text}) catch "failed"`));
  expect(sum(texts.map((text) => compare(text, someCases(20))))).toBeGreaterThan(6000);
});

test("random patterns match as they do in Oniguruma", () => {
  const texts = sample(subject, 50).slice(-50);
  const counts = sample(fc.tuple(pattern, fc.constantFrom("g", "g", "gi", "")), 300).map(([source, flags]) =>
    compare(
      `[match($v; "${flags}")], sub($v; "<\\(.x)>"; "${flags}"), split($v; "${flags}"), [scan($v), capture($v)]`,
      texts.map((text) => [text, source]),
    ),
  );
  expect(sum(counts)).toBeGreaterThan(4000);
});

test.each([
  ["\\w", 0x24f - 0x40],
  ["\\d", 0x65f],
  ["\\s", 0x3000],
  [".", 0x3000],
])("%s matches the characters that it does in Oniguruma", (source, least) => {
  const cases = [...Array(0x3001).keys(), 0xfeff].map((code) => [String.fromCharCode(code), source]);
  expect(compare("test($v)", cases)).toBeGreaterThan(least);
});

test("numbers are computed and printed as jq does", () => {
  const number = fc.oneof(
    fc.double({ min: -1e16, max: 1e16, noNaN: true }),
    fc.tuple(fc.integer(), fc.integer({ min: -12, max: 7 })).map(([digits, power]) => Number(`${digits}e${power}`)),
  );
  const cases = sample(fc.tuple(number, number), 500);
  for (const text of [".", ". + $v", ". * $v", ". / $v", ". % $v", "round", "sqrt", "todate", "tostring | tonumber"])
    expect(compare(`${text} | [., tostring]`, cases), text).toBeGreaterThan(30);
});

test("integers that share a double compare as they do in jq", () => {
  const near = (base) => fc.integer({ min: -2, max: 25 }).map((step) => fromJson(String(base + BigInt(step))));
  const pair = fc
    .constantFrom(2n ** 53n, -(2n ** 53n) - 4n, 2n ** 60n, 10n ** 21n, 10n ** 23n, 10n ** 400n)
    .map((base) => fc.oneof(near(base), fc.constantFrom(base, Number(base), 1).map(toJson).map(fromJson)))
    .chain((number) => fc.tuple(number, number));
  const operands = [".", "$v", "(. + 0)", "($v - 1)", "(. + null)", "tostring", "length", "[.]"];
  const texts = operands.flatMap((left) => OPERATORS.map((operator) => `${left} ${operator} $v`));
  const cases = sample(pair, 60);
  const all = [...texts, "[., $v] | sort, unique, max, index($v), tojson"];
  expect(sum(all.map((text) => compare(text, cases)))).toBeGreaterThan(3000);
});

test("a field that the engine left undefined is not there", () => {
  const text = '[keys, length, has("b"), to_entries, tojson, . == {a: 1}, {b: 2} + ., [.[]]]';
  expect(compare(text, [[{ a: 1, b: undefined }, null]])).toBe(1);
});

test("two slices of one list compare as they do in jq", () => {
  for (const text of [".[:1] == .[1:]", "[.[:1], .[1:][:1]] | unique", "[.[:1]] - [.[1:]]"])
    expect(evaluator.jq(text, [1, 2], binding()), text).toEqual(real.evaluate(text, [1, 2], binding()));
});

test.each([
  'def format($n): ($n | tostring) + " EUR"; "Total: \\(format(1))"',
  "def error: 7; label $a | label $b | 1, break $a",
  "def _plus(a; b): 7; . + 1",
  "def f($a; a): [$a, a]; f(1; 2)",
])("the names in %s mean what they do in jq", (text) => {
  expect(evaluator.jq(text, 1, binding())).toEqual(real.evaluate(text, 1, binding()));
});

test.each(["$v.a = 1", "del($v.a)", "def f: $v.a; path(f)", "def f(g): path(g); f($v.a)"])(
  "the error of %s shows all of the variable",
  (text) => expect(sparing.evaluate(text, {}, binding({ a: 1, b: 2 })).message).toContain('{"a":1,"b":2}'),
);

test.each([
  "last(range(1e12))",
  "def f: 1 + f; f",
  "until(false; .)",
  "reduce range(40) as $i (.s; . + .)",
  "reduce range(40) as $i ([1]; . + .)",
  "reduce range(400) as $i (1; [., .])",
  "reduce range(5000) as $i (1; [.])",
  "reduce range(5000) as $i (1; {a: .}) | tojson",
  ".s * 1e9",
  "[] | .[1e9] = 1",
  '.s | test("^(a+)+$")',
  '.s * 1e4 | gsub("a"; "a" * 1e4)',
  '.s * 1e4 | . as $s | split("") | join($s)',
  "[range(1e4) | integers(0; 1e5)]",
])("the runaway %s is left to jq, and to its limits", (text) => {
  expect(compileSubset(text)({ s: `${"a".repeat(60)}!` }, binding()) === undefined).toBe(true);
});

test.each([
  "reduce .[] as $x ([]; . + [$x])",
  "reduce .[] as $x ({}; .[$x.id] = $x)",
  "reduce .[] as $x ({}; .all += [$x.id])",
  ".[].id |= ascii_upcase",
  "map([.]) | add",
  "map({(.id): .}) | add",
  "del(.[].id)",
  "group_by(.id)",
])("%s stays within the budget on 5,000 items", (text) => {
  expect(compare(text, [[Array.from({ length: 5000 }, (_, at) => ({ id: `n${at}` })), null]])).toBe(1);
});

test("an assignment shares all that it does not change", () => {
  const input = { other: { a: 1 }, results: [{ n: 1 }] };
  const { value: after } = evaluator.jq(".results += [$v]", input, binding({ n: 2 }));
  expect(after).toEqual({ other: { a: 1 }, results: [{ n: 1 }, { n: 2 }] });
  expect(after.other).toBe(input.other);
  expect(after.results[0]).toBe(input.results[0]);
});

test("random values are the same whether or not the compiled jq gave up halfway", () => {
  const drawing = (count = 0) => ({ ...binding(), draw: () => Buffer.alloc(32, count++) });
  const text = "[guid, guid, (1e17 * 2), guid]";
  expect(evaluator.jq(text, null, drawing())).toEqual(real.evaluate(text, null, drawing()));
});

test("real jq gives the same results and messages when it is given only what is read", () => {
  const given = (how, text, [input, v]) => toJson(how(text, input, new Map([["v", v]])));
  const ignoring = [...IGNORING_INPUT].map((name) =>
    name.replace(/\/(\d)/, (_, n) => ["", "(2)", "(2; 5)", "(2; 5; 1)"][n]),
  );
  let spared = 0;
  for (const text of [...ignoring, ...sample(program, 500).map((each) => `limit(50; ${each})`)]) {
    const chosen = someCases(5).find((each) => given(onlyWhatIsRead, text, each) !== given(everything, text, each));
    if (chosen === undefined || /\*/.test(text)) continue;
    const run = (jq) => toJson(jq.evaluate(text, chosen[0], { ...binding(chosen[1]), draw: () => Buffer.alloc(32) }));
    expect.soft(run(sparing), `${text} on ${toJson(chosen)}`).toBe(run(real));
    spared++;
  }
  expect(spared).toBeGreaterThan(250);
});

test.each([
  ["$v.id | gmtime", [null, { id: 2 }]],
  [".items[$v.id].name | @sh", [{ items: [null, null, { name: "c" }] }, { id: 2 }]],
  ['$v as $w | "\\(now | gmtime) \\($w.input | .size)"', [null, { input: { size: 3 } }]],
])("real jq is not given the list for %s", (text, expected) => {
  const items = ["a", "b", "c", "d"].map((name) => ({ name, more: 1 }));
  expect(onlyWhatIsRead(text, { items }, new Map([["v", { id: 2, input: { items, size: 3 } }]]))).toEqual(expected);
});
