// Functions that run a filter on each item of a list or an object: to change it, to sort by it or to add it up.

import { isObject, type Json, type JsonObject } from "../../../../base/json.ts";
import { fail } from "../ask-jq.ts";
import { COST, deeper, nest, spend } from "../attempt.ts";
import { Draft } from "../draft.ts";
import { compare } from "../order.ts";
import { collect, type Emit, firstOf, type JqFunction, type Stream } from "../streams.ts";
import { eachIn, entriesOf, listOf, setField } from "../values.ts";
import { fromEntries, toEntries } from "./collections.ts";
import { toText } from "./formats.ts";
import { items, itself } from "./generators.ts";

const map = (input: Json, change: Stream) => collect((emit) => eachIn(input, (item) => change(item, emit)));

/** Keeps the first result for each item, and drops an item that has none. */
function mapValues(input: Json, change: Stream): Json {
  const changed = (item: Json, emit: Emit) => {
    const first = firstOf((found) => change(item, found));
    if (first !== undefined) emit(first);
  };
  if (!isObject(input)) return Array.isArray(input) ? map(input, changed) : fail();
  const result: JsonObject = {};
  nest();
  for (const [key, item] of entriesOf(input)) changed(item, (value) => setField(result, key, value));
  return result;
}

function walk(input: Json, level: number, change: Stream, emit: Emit): void {
  const inner: Stream = (item, found) => walk(item, deeper(level), change, found);
  change(isObject(input) ? mapValues(input, inner) : Array.isArray(input) ? map(input, inner) : input, emit);
}

const sum: JqFunction = (input, emit, source = items) => {
  const draft = new Draft(null);
  source(input, (value) => draft.add([], value));
  emit(draft.value);
};

function indexed(input: Json, source: Stream, key: Stream): Json {
  const result: JsonObject = {};
  nest();
  source(input, (item) =>
    key(item, (name) => {
      spend(COST.field);
      setField(result, toText(name), item);
    }),
  );
  return result;
}

interface Keyed {
  item: Json;
  key: Json;
}

/** An item's key is the list of all that `by` gives for it. */
const keyed = (input: Json, by: Stream): Keyed[] =>
  listOf(input).map((item) => ({ item, key: by === itself ? item : collect((emit) => by(item, emit)) }));

const sorted = (list: Keyed[]) => list.sort((a, b) => compare(a.key, b.key));

function groups(list: Keyed[]): Json[][] {
  const result: Json[][] = [];
  nest();
  for (const [at, { item, key }] of sorted(list).entries()) {
    if (at > 0 && compare(list[at - 1]?.key ?? null, key) === 0) result.at(-1)?.push(item);
    else result.push([item]);
  }
  return result;
}

/** Of equal items, jq takes the first as the least and the last as the greatest. */
const extreme = (isLeast: boolean) => (list: Keyed[]) =>
  list.length === 0
    ? null
    : list.reduce((best, each) => (compare(each.key, best.key) < 0 === isLeast ? each : best)).item;

const byKey =
  (work: (list: Keyed[]) => Json): JqFunction =>
  (input, emit, by = itself) =>
    emit(work(keyed(input, by)));

const sort = byKey((list) => sorted(list).map(({ item }) => item));
const unique = byKey((list) => groups(list).map(([first = null]) => first));

export const MAPPING_FUNCTIONS: Record<string, JqFunction> = {
  "map/1": (input, emit, change) => emit(map(input, change)),
  "map_values/1": (input, emit, change) => emit(mapValues(input, change)),
  "with_entries/1": (input, emit, change) => emit(fromEntries(map(toEntries(input), change))),
  "walk/1": (input, emit, change) => walk(input, 0, change, emit),
  "add/0": sum,
  "add/1": sum,
  "INDEX/1": (input, emit, key) => emit(indexed(input, items, key)),
  "INDEX/2": (input, emit, source, key) => emit(indexed(input, source, key)),
  "sort/0": sort,
  "sort_by/1": sort,
  "unique/0": unique,
  "unique_by/1": unique,
  "group_by/1": byKey(groups),
  "min/0": byKey(extreme(true)),
  "min_by/1": byKey(extreme(true)),
  "max/0": byKey(extreme(false)),
  "max_by/1": byKey(extreme(false)),
};
