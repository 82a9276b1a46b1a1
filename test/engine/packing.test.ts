import fc from "fast-check";
import { expect, test } from "vitest";
import { fromJson, toJson } from "../../src/base/json.ts";
import { newMachine } from "../../src/engine/machine.ts";
import { measure } from "../../src/engine/measuring.ts";
import { gather, gathered } from "../../src/engine/tasks/gather.ts";
import { excerpt, itemsOf } from "../../src/kernel/commit/excerpts.ts";
import { largeTextsOf } from "../../src/kernel/commit/large-values.ts";
import { fileIdsIn } from "../../src/language/file.ts";
import { Packer } from "../../src/sandbox/packing.ts";
import { assemble, partsOf } from "../../src/sandbox/pieces.ts";
import { bytesOf } from "../../src/sandbox/protocol.ts";

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const levelsOf = (value) =>
  typeof value === "object" && value !== null ? 1 + Math.max(0, ...Object.values(value).map(levelsOf)) : 0;
const padding = (seed, length) => `${seed}é"`.padEnd(length, ".");

test("a value measures as its JSON text does, also when it extends one that was measured", () => {
  const part = fc.oneof(fc.jsonValue({ maxDepth: 3, stringUnit: "binary" }), fc.bigInt());
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), fc.string({ unit: "binary" }), (items, text) => {
      const list = [...Array(64).keys(), ...items];
      const long = padding(0, 5000);
      for (const value of [...items, list, [...list, ...items], { list: [...list, text] }, long, long + text])
        expect(measure(value)).toEqual({ bytes: Buffer.byteLength(toJson(value)), levels: levelsOf(value) });
    }),
    { seed: 1, numRuns: 100 },
  );
});

/** Changes a context in one slice after another. It keeps only the texts that the last slice names, as the host does. */
function storedContext(first) {
  let texts = {};
  let stored = { frames: toJson({ ...newMachine(0, 0), data: { context: 0 } }), values: [{ json: toJson(first) }] };
  const context = {
    written: 0,
    change(change) {
      const packer = new Packer(texts);
      const machine = packer.unpackMachine(stored);
      machine.frames = [];
      machine.data.context = change(machine.data.context);
      stored = packer.packMachine(machine);
      const parts = partsOf(stored.values[0]).filter(({ hash }) => hash);
      context.written += toJson(stored).length + sum(parts.map(({ hash, bytes }) => (hash in texts ? 0 : bytes)));
      texts = Object.fromEntries(parts.map(({ hash }) => [hash, texts[hash] ?? packer.made[hash]]));
    },
    partTexts: () => partsOf(stored.values[0]).map((part) => part.json ?? texts[part.hash]),
    searched: () => largeTextsOf({ machine: stored, inbox: [] }, async (hash) => texts[hash]),
    get text() {
      const [value] = stored.values;
      const read = (part) => fromJson(part.json ?? texts[part.hash]);
      const text = toJson(value.outline ? assemble(value, read) : read(value));
      if (!value.json) expect(bytesOf(value)).toBe(Buffer.byteLength(text));
      return text;
    },
  };
  return context;
}

const CHANGES = {
  list: (context, text) => ({ ...context, list: [...context.list, { text }] }),
  text: (context, text) => ({ ...context, text: context.text + text }),
  object: (context, text) => ({ ...context, ["__proto__"]: { ...own(context), [`k${text.slice(0, 9)}`]: text } }),
  copied: (context, text) => CHANGES.list(fromJson(toJson(context)), text),
  shortened: (context) => ({ ...context, list: context.list.slice(0, -1), text: context.text.slice(9) }),
  edited: (context, text) => ({
    ...context,
    list: context.list.map((item, at) => (at === 3 ? [text, 2n ** 60n] : item)),
  }),
  repeated: (context) => ({ ...context, again: context.list }),
  reordered: (context) => ({ ...context, ["__proto__"]: Object.fromEntries(Object.entries(own(context)).reverse()) }),
};
const own = (context) => Object.getOwnPropertyDescriptor(context, "__proto__").value;
const EMPTY = { list: [], text: "", ["__proto__"]: {} };

test("a value that is stored in pieces reads back as it was, however it changes", () => {
  const step = fc.tuple(
    fc.constantFrom(...Object.keys(CHANGES), "list", "object"),
    fc.constantFrom(10, 3000, 9000, 17_000),
  );
  fc.assert(
    fc.property(fc.array(step, { minLength: 30, maxLength: 40 }), (steps) => {
      const context = storedContext(EMPTY);
      let wanted = EMPTY;
      for (const [at, [name, length]] of steps.entries()) {
        const change = (value) => CHANGES[name](value, padding(at, length));
        context.change(change);
        wanted = change(wanted);
        expect(context.text === toJson(wanted), `After step ${at}`).toBe(true);
      }
    }),
    { seed: 1, numRuns: 15 },
  );
});

test.for(["list", "text", "object", "copied"])(
  "ten times the additions write at most 13 times the bytes: %s",
  (name) => {
    const [few, many] = [50, 500].map((count) => {
      const context = storedContext(EMPTY);
      for (let at = 0; at < count; at++) context.change((value) => CHANGES[name](value, padding(at, 400)));
      return context.written;
    });
    expect(many / few).toBeLessThan(13);
  },
);

function addedInHalves(word) {
  const context = storedContext(EMPTY);
  for (const half of [padding(0, 20_000) + word.slice(0, 15), word.slice(15)])
    context.change((value) => CHANGES.text(value, half));
  return context;
}

test("no cut between pieces hides a file's id", () => {
  const id = `weir-file-${"a".repeat(32)}`;
  expect(addedInHalves(id).partTexts().flatMap(fileIdsIn)).toEqual([id]);
});

test("a token that spans two pieces is found, and so stays masked", async () => {
  const token = "a token that is cut in two";
  const context = addedInHalves(token);
  expect(context.partTexts().some((text) => text.includes(token))).toBe(false);
  expect((await context.searched()).some((text) => text.includes(token))).toBe(true);
});

test("excerpts make up their items again, and stay short", () => {
  const edit = fc.tuple(fc.nat(), fc.nat(40), fc.nat(60));
  fc.assert(
    fc.property(fc.array(edit, { minLength: 40, maxLength: 60 }), (edits) => {
      let [made, sources] = [0, []];
      const fresh = (count) => Array.from({ length: count }, () => (++made % 50 ? padding(made, 200) : "the same"));
      const items = fresh(1000);
      for (const [at, removed, added] of edits) {
        items.splice(at % items.length, removed, ...fresh(added));
        const next = excerpt(items, sources);
        sources = next.sources;
        expect(itemsOf(next.excerpts, sources).join() === items.join()).toBe(true);
        expect(toJson(next.excerpts).length).toBeLessThan(20_000);
        expect(sources.length).toBeLessThan(16);
      }
    }),
    { seed: 1, numRuns: 10 },
  );
});

test("a loop goes on with the outputs that format 5 gathered", () => {
  const first = Array.from({ length: 256 }, (_, slot) => (slot === 7 ? null : slot));
  const frame = { done: 256, data: { gathered0: first, gathered1: [null, 257] } };
  for (const slot of [256, 7]) gather(frame, slot, slot);
  expect(gathered(frame)).toEqual([...Array(258).keys()]);
});
