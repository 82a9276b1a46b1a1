import fc from "fast-check";
import { expect, test } from "vitest";
import { fromJson, toJson } from "../../src/base/json.ts";
import { applyPatches, patch, patchBetween } from "../../src/features/approvals/storage/patch.ts";

const item = fc.oneof(fc.nat(5), fc.record({ who: fc.nat(5) }), fc.array(fc.nat(2), { maxLength: 2 }));
const value = fc.oneof(item, fc.array(item), fc.constantFrom(null, undefined, 10n ** 20n));
const version = fc.record({ a: value, b: value, c: value }, { requiredKeys: [], noNullPrototype: true });
const stored = (given) => fromJson(toJson(given));

test("stored patches rebuild the last of any series of versions", () => {
  const rebuilds = (versions) => {
    const patches = versions.map((each, index) => patch.parse(stored(patchBetween(versions[index - 1] ?? {}, each))));
    expect(stored(applyPatches(patches))).toEqual(stored(versions.at(-1)));
  };
  fc.assert(fc.property(fc.array(version, { minLength: 1 }), rebuilds), { seed: 1, numRuns: 300 });
});

test("a patch does not repeat what stays of a long list", () => {
  const seats = Array.from({ length: 1000 }, (_, who) => ({ who }));
  const after = [...seats.slice(100, 500), { who: "new" }, ...structuredClone(seats.slice(501, 900))];
  expect(patchBetween({ title: "T", seats }, { title: "T", seats: after })).toEqual({
    seats: { pieces: [[100, 500], { add: [{ who: "new" }] }, [501, 900]] },
  });
});
