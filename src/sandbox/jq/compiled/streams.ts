// A jq filter gives any number of results. Compiled, it passes each one to a callback.

import type { Json } from "../../../base/json.ts";
import { askJq, Failure } from "./ask-jq.ts";
import { COST, nest, spend } from "./attempt.ts";

export type Emit<Result = Json> = (result: Result) => void;

/** A filter with its variables bound, as a function receives it for an argument. */
export type Stream = (input: Json, emit: Emit) => void;

/** One of jq's functions. It runs its arguments itself, as often as it needs and on whatever input. */
export type JqFunction = (input: Json, emit: Emit, ...args: Stream[]) => void;

export function collect<Result = Json>(run: (emit: Emit<Result>) => void): Result[] {
  const results: Result[] = [];
  nest();
  run((result) => {
    spend(1);
    results.push(result);
  });
  return results;
}

/** Runs `work` until it ends, or calls `stop`. */
export function stoppable(work: (stop: () => never) => void): void {
  const stop = (): never => {
    spend(COST.throw);
    throw stop;
  };
  try {
    work(stop);
  } catch (thrown) {
    if (thrown !== stop) throw thrown;
  }
}

/** The first result, if there is one. Nothing after it is run. */
export function firstOf<Result = Json>(run: (emit: Emit<Result>) => void): Result | undefined {
  let first: Result | undefined;
  stoppable((stop) =>
    run((result) => {
      first = result;
      stop();
    }),
  );
  return first;
}

/** The one result of a filter, in a place where jq treats an error, no result or several in a way of its own. */
export function onlyResult(run: (emit: Emit) => void): Json {
  let only: Json | undefined;
  try {
    run((result) => {
      only = only === undefined ? result : askJq();
    });
  } catch (thrown) {
    throw thrown instanceof Failure ? askJq() : thrown;
  }
  return only === undefined ? askJq() : only;
}

/** jq's `try`. Gives the error that `run` raised. One that is raised further down the pipe, inside `emit`, passes. */
export function failureOf<Result>(run: (emit: Emit<Result>) => void, emit: Emit<Result>): Failure | undefined {
  let isInside = true;
  try {
    run((result) => {
      isInside = false;
      emit(result);
      isInside = true;
    });
    return undefined;
  } catch (thrown) {
    // To real jq a `break` is an error too, which `try` catches.
    if (isInside && typeof thrown === "function") askJq();
    if (!isInside || !(thrown instanceof Failure)) throw thrown;
    spend(COST.throw);
    return thrown;
  }
}

/** Calls `use` for every combination of the sources' results. The first source changes slowest. The list is reused. */
export function combine<Source>(
  sources: readonly Source[],
  run: (source: Source, emit: Emit) => void,
  use: (values: readonly Json[]) => void,
): void {
  const values: Json[] = [];
  const from = (at: number) => {
    const source = sources[at];
    if (source === undefined) return use(values);
    run(source, (value) => {
      spend(1);
      values[at] = value;
      from(at + 1);
    });
  };
  from(0);
}
