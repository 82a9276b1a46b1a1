import { expect, test } from "vitest";
import { RealJq, Trapped } from "../../src/sandbox/jq/real.ts";
import { evaluator } from "../support/engine.js";

const real = await RealJq.load();
const binding = (v) => ({ variable: (name) => (name === "v" ? v : undefined), nowMs: 1_500_000 });

test("the rest of jq is there, on the service's clock and with no environment", () => {
  const result = (text) => evaluator.jq(text, { a: [3, 1] }, binding(2));
  expect(result('[.a | sort[] | . * $v | tostring | test("^6")] # note')).toEqual({ ok: true, value: [false, true] });
  expect(result("[now, env, $ENV]").value).toEqual([1500, {}, {}]);
  expect(result("1, error({why: 1})")).toEqual({ ok: false, message: '{"why":1}' });
  expect(result(".a.b").message).toContain("Cannot index array");
});

test("errors leave jq fit for use", () => {
  for (let count = 0; count < 1500; count++) real.problem(count % 2 ? "}" : "halt_error", []);
  expect(real.evaluate("add", [1, 2], binding(0))).toEqual({ ok: true, value: 3 });
});

test("an instance that ran out of memory is never used again", async () => {
  const doomed = await RealJq.load();
  expect(() => doomed.evaluate('1, ("x" * 1e9)', null, binding(0))).toThrow(Trapped);
  expect(() => doomed.evaluate("2", null, binding(0))).toThrow(Trapped);
});

test("one tenant's schema id means nothing to another's schema", () => {
  expect(evaluator.schemaViolation({ $id: "https://a.test/s", type: "string" }, 1)).toContain("must be string");
  expect(evaluator.schemaViolation({ $id: "https://a.test/s", type: "number" }, 1)).toBeUndefined();
  expect(evaluator.schemaProblem({ $ref: "https://a.test/s" })).toContain("can't resolve");
});

test("deep brackets and half a character get an answer", () => {
  expect(evaluator.jq(`${"(".repeat(900)}1${")".repeat(900)}`, null, binding(0)).value).toBe(1);
  expect(real.evaluate("map(.)", ["\ud800", "\\ud800"], binding(0)).value).toEqual(["\ufffd", "\\ud800"]);
});

test("a script that changes how lists become JSON still gives its output", () => {
  const code = 'Array.prototype.toJSON = () => 5; console.log("fine")';
  expect(evaluator.script({ code, stdin: "", arguments: [], environment: {}, nowMs: 0 }).stdout).toBe("fine\n");
});
