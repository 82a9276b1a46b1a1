import { expect } from "vitest";
import { RealJq } from "../../src/sandbox/jq/real.ts";
import { compileSubset } from "../../src/sandbox/jq/subset.ts";

const real = await RealJq.load();
const bindings = (timeZone) => ({ variable: () => undefined, nowMs: Date.parse("2027-03-01T10:00:00Z"), timeZone });

/** The result in real jq, or `{error}`. */
export function inRealJq(source, input, timeZone) {
  const { ok, value, message } = real.evaluate(source, input, bindings(timeZone));
  return ok ? value : { error: message };
}

/** Maps the inputs in real jq, and checks that the compiled jq gives the same for each one that does not fail. */
export function inBoth(source, inputs, timeZone) {
  const results = inRealJq(`map(try (${source}) catch {error: .})`, inputs, timeZone);
  const filter = compileSubset(source);
  const compiled = inputs.map((input) => filter(input, bindings(timeZone)));
  expect(compiled).toEqual(results.map((result) => (result?.error ? undefined : result)));
  return results;
}
