import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "../../src/base/json.ts";
import { unmask } from "../../src/features/mending/unmask.ts";
import { maskFor } from "../../src/kernel/instance/masking.ts";

const [A, B, PIN, SHORT] = ["alpha-secret", "bravo-secret", "987654", "xy"];
const hiding = { hidden: [A, B, PIN, SHORT] };
const M = "***";
const back = (real, given, others) => unmask(hiding, real, given, "/input", others);
const row = (id, token, more) => ({ id, token, ...more });

test.for([
  ["a neighbour is edited", { a: A, n: 1 }, { a: M, n: 2 }, { a: A, n: 2 }],
  ["a number", { pin: 987654, n: 1 }, { pin: M }, { pin: 987654 }],
  ["a short secret", { s: SHORT, n: 1 }, { s: M }, { s: SHORT }],
  ["a key", { [A]: 1 }, { [M]: 2 }, { [A]: 2 }],
  ["two keys that look alike", { [A]: 1, [B]: 2, n: 1 }, { [M]: 2, n: 5 }, { [A]: 1, [B]: 2, n: 5 }],
  ["a text around it", `h/?key=${A}&v=1`, "h/x?key=***&v=2", `h/x?key=${A}&v=2`],
  ["its label", `Bearer ${A}`, "Token ***", `Token ${A}`],
  ["parameters change places", `a=${A}&b=${B}`, "b=***&a=***", `b=${B}&a=${A}`],
  ["a parameter goes", `a=${A}&b=${B}`, "b=***", `b=${B}`],
  ["real stars in its text", `*** a=${A}* v=1`, "*** a=**** v=2", `*** a=${A}* v=2`],
  ["an encoded form", `k=${btoa(A)} 1`, "k=*** 2", `k=${btoa(A)} 2`],
  ["items change places", [row(1, A), row(2, B)], [row(2, M), row(1, M)], [row(2, B), row(1, A)]],
  ["an item goes", [row(1, A), row(2, B)], [row(2, M)], [row(2, B)]],
  ["an item comes", [A, B], ["new", M, M], ["new", A, B]],
  ["an item is replaced", [A, B], ["new", M], ["new", B]],
  ["one of two with one secret goes", [A, A], [M], [A]],
  [
    "items are edited and change places",
    [row(1, A, { n: 1 }), row(2, B, { n: 2 })],
    [row(2, M, { n: 3 }), row(1, M, { n: 2 })],
    [row(2, B, { n: 3 }), row(1, A, { n: 2 })],
  ],
  ["a mask is overwritten", { a: A }, { a: "other" }, { a: "other" }],
  ["stars that were there", { a: A, s: M, t: "a *** b" }, { a: M, s: M, t: "*** c" }, { a: A, s: M, t: "*** c" }],
  ["new stars that look like no mask", { a: A }, { a: M, t: "***bold***" }, { a: A, t: "***bold***" }],
  ["new stars where nothing was masked", { n: 1 }, { n: M }, { n: M }],
  ["`__proto__`", JSON.parse(`{"__proto__":"${A}","n":1}`), JSON.parse('{"__proto__":"***"}'), { ["__proto__"]: A }],
])("a mask keeps its value: %s", ([, real, given, wanted]) => {
  expect(toJson(back(real, given))).toBe(toJson(wanted));
});

test.for([
  ["moved", { a: A }, { b: M }, "/input/b"],
  ["copied", { a: A, b: "" }, { a: M, b: M }, "/input/b"],
  ["moved into a text", { a: A }, { url: "h/?k=***" }, "/input/url"],
  ["moved to a key", { a: A }, { [M]: 1 }, "/input/***"],
  ["moved to another item", [row(1, A), row(2, "t")], [row(1, "t"), row(2, M)], "/input/1/token"],
  ["moved within its text", `user=bo&pass=${A}`, "user=***&pass=x", "/input"],
  ["copied within its text", `k=${A}`, "k=***&again=***", "/input"],
  ["copied with its item", [row(1, A)], [row(1, M), row(2, M)], "/input/1/token"],
  ["in an item that looks like a copy of the next", [row(1, A), row(2, B)], [row(2, M), row(2, M)], "/input/0/token"],
  ["one of two that look alike", { l: [A, B] }, { l: [M] }, "/input/l/0"],
  ["one of two, after a shift", [A, B, "x"], [M, "x", "y"], "/input/0"],
  ["in items with nothing left to know them by", [row(1, A), row(2, B)], [row(3, M), row(4, M)], "/input/0/token"],
  ["under two keys that look alike", { [A]: 1, [B]: 2 }, { [M]: 3 }, "/input/***"],
  ["a short secret that an edit would lay bare", { s: SHORT }, { s: "is ***" }, "/input/s"],
  ["part of a secret, taken from its cut", { s: "it is alpha-se..." }, { s: "it is ***" }, "/input/s"],
])("a mask is refused: %s", ([, real, given, pointer]) => {
  expect(() => back(real, given)).toThrow(
    expect.objectContaining({ code: "bad-request", details: { errors: [expect.objectContaining({ pointer })] } }),
  );
});

test("a mask that is brought over from another value is refused", () => {
  expect(() => back({ n: 1 }, { n: M }, [{ token: A }])).toThrow("input/n");
});

test("rows that are shuffled, thinned and edited each keep their own secret", () => {
  const token = fc.constantFrom(A, B, SHORT, `Bearer ${A}`, `${B}:${A}`, M, "plain", 987654);
  const rows = fc.array(token, { maxLength: 8 }).map((all) => all.map((each, id) => row(id, each, { n: 0 })));
  const edits = rows.chain((real) => fc.tuple(fc.constant(real), fc.shuffledSubarray(real), fc.nat(255)));
  fc.assert(
    fc.property(edits, ([real, kept, bits]) => {
      const wanted = kept.map((each, at) => ({ ...each, n: (bits >> at) & 1 }));
      expect(back(real, maskFor(hiding)(wanted))).toEqual(wanted);
    }),
    { seed: 16, numRuns: 500 },
  );
});

test("whatever is sent back, it is refused or shows as it was sent", () => {
  const text = fc.array(fc.constantFrom(A, B, SHORT, M, "*", "k=", " ", "...", "alpha-s"), { maxLength: 4 });
  const word = text.map((parts) => parts.join(""));
  const value = fc.oneof(word, fc.array(word, { maxLength: 3 }), fc.dictionary(fc.constantFrom("a", "b"), word));
  const mask = (each) => maskFor(hiding)(each);
  let accepted = 0;
  fc.assert(
    fc.property(value, value, (real, other) => {
      expect(back(real, mask(real))).toBe(real);
      let result = null;
      try {
        result = back(real, mask(other));
      } catch (error) {
        return void expect(error.code).toBe("bad-request");
      }
      accepted++;
      expect(mask(result)).toEqual(mask(mask(other)));
    }),
    { seed: 16, numRuns: 600 },
  );
  expect(accepted).toBeGreaterThan(150);
});
