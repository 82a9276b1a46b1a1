// The functions of src/sandbox/jq/values, in both kinds of jq. test/importers/expressions.test.ts has their results.
import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "../../src/base/json.ts";
import { compileSubset } from "../../src/sandbox/jq/subset.ts";
import { ARITHMETIC_FUNCTIONS } from "../../src/sandbox/jq/values/arithmetic.ts";
import { CAST_FUNCTIONS } from "../../src/sandbox/jq/values/casts.ts";
import { COLLECTION_FUNCTIONS } from "../../src/sandbox/jq/values/collections.ts";
import { COMPARING_FUNCTIONS } from "../../src/sandbox/jq/values/comparing.ts";
import { FIELD_FUNCTIONS } from "../../src/sandbox/jq/values/fields.ts";
import { TEXT_FUNCTIONS } from "../../src/sandbox/jq/values/texts.ts";
import { inRealJq } from "../support/dates.js";
import { evaluator } from "../support/engine.js";

const FUNCTIONS = {
  ...ARITHMETIC_FUNCTIONS,
  ...CAST_FUNCTIONS,
  ...COLLECTION_FUNCTIONS,
  ...COMPARING_FUNCTIONS,
  ...FIELD_FUNCTIONS,
  ...TEXT_FUNCTIONS,
};
const CALLS = Object.entries(FUNCTIONS).flatMap(([name, { arities }]) =>
  arities.map((arity) => name + ["", "($a)", "($a; $b)"][arity]),
);

const key = fc.constantFrom("a", "A", "b", "a/b", "__proto__", "1");
const text = fc.oneof(
  key,
  fc.constantFrom("", "aBab", "ß😀é", "\0", " 12 ", "1,5", "true", "de", "string", "{a: 'b'}"),
);
const number = fc.constantFrom(0, 1, 1, 2, 2, -1, -4, 2.5, 1e-7, 1e308, 2n ** 53n + 1n);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(text, number, fc.constantFrom(null, true, false)),
    fc.oneof(text, number),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const small = fc.nat(3);
const list = (item) => fc.array(item, { maxLength: 3 });
const object = list(fc.tuple(key, small)).map(Object.fromEntries);

/** Inputs with two arguments. Each kind fits some of the functions, and the others must refuse it alike. */
const CASES = [
  [value, value, value],
  [value, number, number],
  [text, text, text],
  [text, small, small],
  [text, text, number],
  [object, key, value],
  [list(number), number, small],
  [list(list(small)), list(small), value],
  [list(object), key, value],
  [value, fc.constantFrom("string", "number", "array"), value],
].flatMap((kind) => fc.sample(fc.noBias(fc.tuple(...kind)), { seed: 18, numRuns: 50 }));

test.each([...CALLS, "trim", "reverse"])("%s gives the same in the compiled and the real jq", (call) => {
  const filter = compileSubset(call);
  const real = inRealJq(`map(. as [$in, $a, $b] | $in | [try ${call} catch empty])`, CASES);
  const compiled = CASES.map(([input, a, b]) => filter(input, { variable: (it) => ({ a, b })[it] }));
  const answered = compiled.flatMap((each, index) => (each === undefined ? [] : [index]));
  expect(answered.length).toBeGreaterThan(2);
  expect(answered.map((index) => toJson([compiled[index]]))).toEqual(answered.map((index) => toJson(real[index])));
  if (CALLS.includes(call)) expect(real.filter((each) => each.length > 0)).toHaveLength(answered.length);
});

test("the compiled trim takes off just the characters that jq's does", () => {
  const texts = [...Array(0x3001).keys(), 0xfeff].map((code) => `${String.fromCharCode(code)}a`);
  const real = inRealJq("map(trim)", texts);
  const filter = compileSubset("trim");
  expect(texts.map((each, index) => filter(each, {}) ?? real[index])).toEqual(real);
});

const result = (source, input = null) => evaluator.jq(source, input, { variable: () => undefined, nowMs: 0 });

test("a definition's own function of the same name wins", () => {
  expect(result('def field($name): "mine"; def size: 7; [field("a"), size]', { a: 1 }).value).toEqual(["mine", 7]);
});

test("a function's name is still free as a key and a variable", () => {
  expect(result(". as {$size} | {size: $size, take: .take, field}", { size: 1, take: 2 }).value).toEqual({
    size: 1,
    take: 2,
    field: null,
  });
});

test("a result that would be huge is refused", () => {
  const text = "a".repeat(5000);
  expect(result('replace("a"; .)', text).message).toContain("over 16,777,216 characters");
  expect(result("integers(0; 100001)").message).toContain("a count from 0 to 100,000");
  expect(result("times(.; .)", 10n ** 3000n + 1n).message).toContain("too large");
  expect(result("parse_json", "[".repeat(5000) + "]".repeat(5000)).message).toContain("200 levels");
});
