// Functions that give, drop or cut short a stream of results.

import type { Json } from "../../../../base/json.ts";
import { askJq, fail } from "../ask-jq.ts";
import { deeper, spend } from "../attempt.ts";
import { equals } from "../order.ts";
import { combine, type Emit, firstOf, type JqFunction, type Stream, stoppable } from "../streams.ts";
import { computed, doubleOf, eachIn, isIterable, isTrue, typeOf } from "../values.ts";

const ofType = (type: string) => (value: Json) => typeOf(value) === type;

/** Each passes its input on if this test holds. */
export const SELECTORS: Record<string, (value: Json) => boolean> = {
  "values/0": (value) => typeOf(value) !== "null",
  "nulls/0": ofType("null"),
  "booleans/0": ofType("boolean"),
  "numbers/0": ofType("number"),
  "strings/0": ofType("string"),
  "arrays/0": ofType("array"),
  "objects/0": ofType("object"),
  "iterables/0": isIterable,
  "scalars/0": (value) => !isIterable(value),
};

export const itself: Stream = (input, emit) => emit(input);
export const items: Stream = (input, emit) => eachIn(input, (value) => emit(value));

const range: JqFunction = (input, emit, ...args) =>
  combine(
    args,
    (arg, found) => arg(input, found),
    (bounds) => {
      const [from = 0, to = 0, by = 1] = (bounds.length === 1 ? [0, ...bounds] : bounds).map(doubleOf);
      for (let value = from; by > 0 ? value < to : by < 0 && value > to; value += by) {
        spend(1);
        emit(computed(value));
      }
    },
  );

/** Whether `test` has a result of the wanted truth for some result of `source`. It looks no further than that one. */
function finds(wanted: boolean, input: Json, source: Stream, test: Stream): boolean {
  const search = (found: Emit) =>
    source(input, (item) => test(item, (value) => isTrue(value) === wanted && found(true)));
  return firstOf(search) !== undefined;
}

function descend(value: Json, level: number, path: Json[] | undefined, emit: (value: Json, path: Json[]) => void) {
  emit(value, path ?? []);
  if (!isIterable(value)) return;
  eachIn(value, (child, key) => {
    spend(path?.length ?? 0);
    descend(child, deeper(level), path && [...path, key], emit);
  });
}

const paths: JqFunction = (input, emit, test = (_value, found) => found(true)) =>
  descend(input, 0, [], (value, path) => test(value, (passes) => isTrue(passes) && path.length > 0 && emit(path)));

const recurse: JqFunction = (input, emit, next, test = (_value, found) => found(true)) => {
  spend(1);
  emit(input);
  next(input, (value) => test(value, (passes) => isTrue(passes) && recurse(value, emit, next, test)));
};

const until: JqFunction = (input, emit, test, next) => {
  spend(1);
  test(input, (isDone) => (isTrue(isDone) ? emit(input) : next(input, (value) => until(value, emit, test, next))));
};

const whilst: JqFunction = (input, emit, test, next) =>
  test(input, (goesOn) => {
    if (!isTrue(goesOn)) return;
    spend(1);
    emit(input);
    next(input, (value) => whilst(value, emit, test, next));
  });

const limit: JqFunction = (input, emit, counts, source) =>
  counts(input, (count) => {
    let left = doubleOf(count) < 0 ? askJq() : doubleOf(count);
    if (left === 0) return;
    stoppable((stop) =>
      source(input, (value) => {
        emit(value);
        if (--left <= 0) stop();
      }),
    );
  });

const isIn = (input: Json, candidates: Stream) =>
  finds(true, input, candidates, (value, found) => found(equals(value, input)));

export const GENERATORS: Record<string, JqFunction> = {
  ...Object.fromEntries(
    Object.entries(SELECTORS).map(([name, test]): [string, JqFunction] => [
      name,
      (input, emit) => test(input) && emit(input),
    ]),
  ),
  "empty/0": () => undefined,
  "error/0": (input) => fail(input),
  "error/1": (input, _emit, message) => message(input, fail),
  "select/1": (input, emit, test) => test(input, (value) => isTrue(value) && emit(input)),
  "range/1": range,
  "range/2": range,
  "range/3": range,
  "recurse/0": (input, emit) => descend(input, 0, undefined, (value) => emit(value)),
  "recurse/1": recurse,
  "recurse/2": recurse,
  "paths/0": paths,
  "paths/1": paths,
  "until/2": until,
  "while/2": whilst,
  "limit/2": limit,
  "first/1"(input, emit, source) {
    const first = firstOf((found) => source(input, found));
    if (first !== undefined) emit(first);
  },
  "last/1"(input, emit, source) {
    let last: Json | undefined;
    source(input, (value) => {
      last = value;
    });
    if (last !== undefined) emit(last);
  },
  "isempty/1": (input, emit, source) => emit(firstOf((found) => source(input, found)) === undefined),
  "any/0": (input, emit) => emit(finds(true, input, items, itself)),
  "any/1": (input, emit, test) => emit(finds(true, input, items, test)),
  "any/2": (input, emit, source, test) => emit(finds(true, input, source, test)),
  "all/0": (input, emit) => emit(!finds(false, input, items, itself)),
  "all/1": (input, emit, test) => emit(!finds(false, input, items, test)),
  "all/2": (input, emit, source, test) => emit(!finds(false, input, source, test)),
  "IN/1": (input, emit, candidates) => emit(isIn(input, candidates)),
};
