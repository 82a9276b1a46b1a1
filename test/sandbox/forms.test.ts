import fc from "fast-check";
import { expect, test } from "vitest";
import { allFields, formOf } from "../../src/features/approvals/forms/fields.ts";
import { formProblem } from "../../src/features/approvals/forms/problem.ts";
import { labelledData, messagesByField, readForm } from "../../src/features/approvals/forms/values.ts";
import { plainWords } from "../../src/features/approvals/forms/wording.ts";
import { renderMarkdown } from "../../src/features/approvals/markdown.ts";
import { mistakesIn } from "../../src/sandbox/mistakes.ts";
import { schemaProblem, schemaViolation } from "../../src/sandbox/schemas.ts";

const one = (schema, more) => ({ required: ["x"], properties: { x: schema }, ...more });
const kinds = (schema) =>
  allFields(formOf(schema))
    .filter(({ name, kind }) => name !== "data" || kind !== "group")
    .map(({ name, kind }) => `${name.replace("data.", "")}:${kind}`)
    .join(" ");

function submit(schema, typed, isComplete = true) {
  const filled = readForm(formOf(schema, new URLSearchParams(typed)), isComplete);
  const errors = mistakesIn(schema, filled.data ?? {}, isComplete).map((mistake) => ({
    pointer: `/data${mistake.pointer}`,
    message: plainWords(mistake, (pointer) => pointer.slice(1)),
  }));
  return { data: filled.data, errors: Object.fromEntries(messagesByField(filled, errors)) };
}

const branch = (kind, name, schema) => ({
  required: ["kind", name],
  properties: { kind: { const: kind }, [name]: schema },
  additionalProperties: false,
});
const PAYMENT = {
  $defs: { bank: branch("bank", "iban", { type: "string", minLength: 5 }) },
  oneOf: [{ $ref: "#/$defs/bank" }, branch("card", "isDebit", { type: "boolean" })],
};
const URGENT = {
  properties: { urgent: { type: "boolean" } },
  if: { properties: { urgent: { const: true } } },
  then: { required: ["by"], properties: { by: { type: "string", format: "date" } } },
};
const CONTACT = { anyOf: [{ required: ["mail"] }, { required: ["phone"] }] };
const ADDRESS = { type: "object", required: ["zip", "city"], properties: { zip: { type: "integer" }, city: {} } };
const LINES = one({ type: "array", items: ADDRESS });
const CONFIRM = { required: ["x", "y"], properties: { x: { const: true }, y: { type: "integer" }, z: {} } };
const TREE = { type: "object", properties: { n: { type: "integer" }, child: { $ref: "#" } } };

test.each([
  [one({ type: "number", multipleOf: 0.01 }), "x:text", "data.x=19.99", { x: 19.99 }],
  [one({ type: "integer" }), "x:text", "data.x=+12345678901234567891 ", { x: 12345678901234567891n }],
  [one({ $ref: "#/$defs/a%20b" }, { $defs: { "a b": { type: "number" } } }), "x:text", "data.x=1.5", { x: 1.5 }],
  [one({ $ref: "#n" }, { $defs: { n: { $anchor: "n", enum: [1, 2] } } }), "x:choice", "data.x=2", { x: 2 }],
  [one({ $ref: "urn:n" }, { $defs: { n: { $id: "urn:n", type: "integer" } } }), "x:text", "data.x=2", { x: 2 }],
  [{ $ref: "#/definitions/a", definitions: { a: one({ type: "boolean" }) } }, "x:box", "", { x: false }],
  [{ required: ["x"] }, "x:text", "data.x=007", { x: "007" }],
  [{ required: ["x"], additionalProperties: { type: "number" } }, "x:text", "data.x=7", { x: 7 }],
  [{ allOf: [one({ type: "number" }), { required: ["y"] }] }, "x:text y:text", "data.x=1&data.y=2", { x: 1, y: "2" }],
  [one({ oneOf: [{ const: 1, title: "One" }, { const: "b" }] }), "x:choice", "data.x=1", { x: 1 }],
  [one({ enum: ["1", 1, ""] }), "x:choice", "data.x=1'", { x: 1 }],
  [one({ anyOf: [{ type: "integer" }, { type: "null" }] }), "x:text", "", { x: null }],
  [one({ type: ["string", "null"] }), "x:text", "data.x=12", { x: "12" }],
  [one({ type: ["number", "string"] }), "x:text", "data.x=12", { x: 12 }],
  [one({ type: ["boolean", "null"] }), "x:choice", "data.x=false", { x: false }],
  [one({ const: "v2" }), "x:fixed", "", { x: "v2" }],
  [{ properties: { x: { const: true } } }, "x:box", "", {}],
  [PAYMENT, "kind:choice iban:text isDebit:choice", "data.kind=bank&data.iban=DE123", { kind: "bank", iban: "DE123" }],
  [CONTACT, "mail:text phone:text", "data.mail=&data.phone=1", { phone: "1" }],
  [URGENT, "urgent:box by:text", "data.by=", { urgent: false }],
  [{ dependentRequired: { a: ["b"] }, required: ["a"] }, "a:text b:text", "data.a=1&data.b=2", { a: "1", b: "2" }],
  [one(ADDRESS), "x:group x.zip:text x.city:text", "data.x.zip=1&data.x.city=A", { x: { zip: 1, city: "A" } }],
  [one(ADDRESS), "x:group x.zip:text x.city:text", 'data.x={"zip":1,"city":"A"}', { x: { zip: 1, city: "A" } }],
  [{ properties: { x: ADDRESS } }, "x:group x.zip:text x.city:text", "data.x.zip=", {}],
  [
    { properties: { a: one({}), "a.x": {} } },
    "a:group a.x_:text a.x:text",
    "data.a.x=1&data.a.x_=2",
    { a: { x: "2" }, "a.x": "1" },
  ],
  [one({ type: "array", items: { enum: ["a", "b", "c"] } }), "x:choices", "data.x=a&data.x=c", { x: ["a", "c"] }],
  [one({ type: "array", items: { enum: ["a", "b"] } }), "x:choices", 'data.x=["b"]', { x: ["b"] }],
  [one({ type: "array", items: { type: "integer" } }), "x:lines", "data.x=1%0A%0A 2", { x: [1, 2] }],
  [
    LINES,
    "x:rows x.0:group x.0.zip:text x.0.city:text",
    "data.x.1.zip=1&data.x.1.city=A",
    { x: [{ zip: 1, city: "A" }] },
  ],
  [one({ type: "array", prefixItems: [{ type: "number" }] }), "x:json", "data.x=[1]", { x: [1] }],
  [{ type: "object", minProperties: 1 }, "data:json", 'data={"a":1}', { a: 1 }],
  [{ type: ["object", "string"], required: ["x"] }, "x:text", "data.x=a", { x: "a" }],
  [{ type: "integer" }, "data:text", "data=4", 4],
  [{ required: ["__proto__"] }, "__proto__:text", "data.__proto__=a", JSON.parse('{"__proto__":"a"}')],
])("a form is drawn so that it can be answered: %o", (schema, drawn, typed, data) => {
  expect([schemaProblem(schema), formProblem(schema), kinds(schema)]).toEqual([undefined, undefined, drawn]);
  expect(submit(schema, typed)).toEqual({ data, errors: {} });
});

test.each([
  [one({ type: "number" }), "data.x=19,99", { "data.x": "Enter a number, such as 1234.5." }],
  [one({ type: "number" }), "data.x=1e999", { "data.x": "Enter a number, such as 1234.5." }],
  [one({ type: "integer" }), "data.x=12345678901234567891.5", { "data.x": "Enter a whole number, such as 1234." }],
  [one({ multipleOf: 0.01 }), "data.x=19.999", { "data.x": "Use at most 2 decimal places." }],
  [one({ maximum: 10n ** 20n + 1n }), "data.x=1e21", { "data.x": "Enter 100000000000000000001 or less." }],
  [
    one({ pattern: "^A", examples: ["A1"] }),
    "data.x=b",
    { "data.x": "Enter this in the expected format, such as A1." },
  ],
  [one({ format: "email" }), "data.x=b", { "data.x": "Enter a mail address, such as name@example.com." }],
  [one({ oneOf: [{ const: "a" }, { const: "b" }] }), "data.x=c", { "data.x": "Choose one of: a, b." }],
  [one({ anyOf: [{ type: "null" }, { type: "integer", minimum: 3 }] }), "data.x=1", { "data.x": "Enter 3 or more." }],
  [
    one(ADDRESS),
    "data.x.zip=a",
    { "data.x.zip": "Enter a whole number, such as 1234.", "data.x.city": "Fill this in." },
  ],
  [LINES, "data.x.0.zip=&data.x.1.zip=1", { "data.x.1.city": "Fill this in." }],
  [one({ items: { maximum: 3 } }), "data.x=1%0A4", { "data.x": "Item 2: Enter 3 or less." }],
  [PAYMENT, "", { "data.kind": "Fill this in." }],
  [PAYMENT, "data.kind=card", { "data.isDebit": "Fill this in." }],
  [
    PAYMENT,
    "data.kind=bank&data.iban=D&data.isDebit=true",
    {
      "data.iban": "Use at least 5 characters.",
      "data.isDebit": "This does not go with the rest of the answer. Leave this empty.",
    },
  ],
  [CONTACT, "", { "data.mail": "Fill this in, or else phone." }],
  [URGENT, "data.urgent=true", { "data.by": "Fill this in." }],
  [CONFIRM, "data.y=1", { "data.x": "This must be confirmed." }],
  [TREE, "data.child.child.n=a", { "data.child.child.n": "Enter a whole number, such as 1234." }],
  [{ $ref: "#", required: ["x"] }, "data.x=1", { data: "This value is not allowed here." }],
])("each wrong field gets plain words: %o, given %s", (schema, typed, errors) => {
  expect(submit(schema, typed).errors).toEqual(errors);
});

test.each([
  [CONFIRM, "data.z=a", { z: "a" }],
  [PAYMENT, "data.kind=bank", { kind: "bank" }],
  [PAYMENT, "data.iban=DE123", { iban: "DE123" }],
  [URGENT, "data.urgent=true", { urgent: true }],
  [one(ADDRESS), "data.x.zip=1", { x: { zip: 1 } }],
  [one({ type: "array", minItems: 2, items: { enum: ["a", "b"] } }), "data.x=a", { x: ["a"] }],
  [one({ type: "integer", default: 5 }), "data.x=5", { x: 5 }],
  [one({ type: "boolean" }), "data.x=false", { x: false }],
  [CONFIRM, "data.y=&data.z=", undefined],
])("half a form is kept where it need not be complete: %o, given %s", (schema, typed, data) => {
  expect(submit(schema, typed, false)).toEqual({ data, errors: {} });
});

test("a wrong value is refused even in half a form", () => {
  expect(Object.keys(submit(CONFIRM, "data.y=a", false).errors)).toEqual(["data.y"]);
  expect(Object.keys(submit(PAYMENT, "data.kind=bank&data.iban=D", false).errors)).toEqual(["data.iban"]);
});

test("a field says when it applies, and an answer is shown by its labels", () => {
  expect(allFields(formOf(PAYMENT)).map(({ hint }) => hint)).toContain("Applies if kind is bank.");
  expect(allFields(formOf(URGENT)).at(-1).hint).toBe("Applies if urgent is Yes.");
  const schema = one({ title: "Size", oneOf: [{ const: "s", title: "Small" }, { const: "l" }] });
  expect(labelledData(schema, { x: "s", other: { ok: true } })).toEqual([
    ["Size", "Small"],
    ["other, ok", "Yes"],
  ]);
});

test.each([
  [false, "it allows no value"],
  [one(false), '"x" allows no value'],
  [one({ allOf: [{ type: "string" }, { type: "number" }] }), '"x" allows no value'],
  [one({ type: "number", minimum: 2, maximum: 1 }), "a minimum above its maximum"],
  [{ required: ["x"], additionalProperties: false }, "List it under `properties`"],
  [{ ...TREE, required: ["child"] }, "requires itself"],
])("a form that no answer can fit is found: %o", (schema, message) => {
  expect(formProblem(schema)).toContain(message);
});

test("references that multiply give a form of bounded size", () => {
  const next = (level) => ({ $ref: `#/$defs/d${level + 1}` });
  const wide = (level) => ({
    properties: Object.fromEntries([..."abcdefghijklmnopqrst"].map((key) => [key, next(level)])),
  });
  for (const part of [wide, (level) => ({ allOf: [next(level), next(level), next(level)], required: ["x"] })]) {
    const $defs = Object.fromEntries(Array.from({ length: 30 }, (_each, level) => [`d${level}`, part(level)]));
    const schema = { ...next(-1), $defs: { ...$defs, d30: {} } };
    expect(allFields(formOf(schema)).length).toBeLessThan(1000);
    expect(formProblem(schema)).toBeUndefined();
  }
});

test("multipleOf holds in decimals", () => {
  const [count, places] = [fc.integer({ min: -1e9, max: 1e9 }), fc.integer({ min: 1, max: 9 })];
  const holds = fc.property(count, places, fc.constantFrom(1, 5, 25), (times, exponent, digits) => {
    const schema = { multipleOf: Number(`${digits}e-${exponent}`) };
    expect(schemaViolation(schema, Number(`${times * digits}e-${exponent}`))).toBeUndefined();
    expect(schemaViolation(schema, Number(`${times * digits}3e-${exponent + 1}`))).toContain("must be multiple of");
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
  expect(schemaViolation({ items: { multipleOf: 0.01 } }, [19.99, 10n ** 20n + 1n])).toBeUndefined();
  expect(schemaViolation({ multipleOf: 1 / 3 }, 2)).toBeUndefined();
});

test.each([
  ["<script>a</script>", "<p>&lt;script&gt;a&lt;/script&gt;</p>"],
  ["[a](javascript:b) [c](/d)", "<p>[a](javascript:b) [c](/d)</p>"],
  ["[a](mailto:b@example.com)", '<p><a href="mailto:b@example.com">a</a></p>'],
  ["![<a>](https://example.com/a.png)", '<p><a href="https://example.com/a.png">&lt;a&gt;</a></p>'],
  ["### a\n##### b\n# c", "<h2>a</h2>\n<h3>b</h3>\n<h2>c</h2>"],
])("details are rendered safely: %s", (text, html) => {
  expect(renderMarkdown(text).trim()).toBe(html);
});
