// Compiles the jq that people write to closures. A call of real jq costs a millisecond or two, nearly all of it
// compilation, and copies its input. A compiled call costs microseconds and copies nothing.
//
// It gives exactly what real jq gives, or nothing. See "Expressions" in docs/architecture.md.

import type { Json } from "../../base/json.ts";
import type { Bindings } from "../../language/evaluator.ts";
import { unlessForJq } from "./compiled/ask-jq.ts";
import { attempt } from "./compiled/attempt.ts";
import { compile } from "./compiled/compile.ts";
import { collect } from "./compiled/streams.ts";
import { parseJq } from "./syntax/parser.ts";

/** Gives undefined if this input needs real jq. Otherwise no result is null, and several are a list. */
export type Compiled = (input: Json, bindings: Bindings) => Json | undefined;

const MAX_SOURCE = 200_000;

/** Undefined if the expression always needs real jq. */
export function compileSubset(source: string): Compiled | undefined {
  const tree = source.length > MAX_SOURCE ? undefined : parseJq(source);
  const filter = tree && unlessForJq(() => compile(tree, []));
  if (filter === undefined) return undefined;
  return (input, bindings) =>
    unlessForJq(() =>
      attempt(() => {
        const results = collect((emit) => filter(input, { bindings }, emit));
        return results.length > 1 ? results : (results[0] ?? null);
      }),
    );
}
