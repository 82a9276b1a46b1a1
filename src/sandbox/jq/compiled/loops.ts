// Compiles `reduce` and `foreach`.

import type { Json } from "../../../base/json.ts";
import { readsInput } from "../syntax/reads.ts";
import type { Node, NodeOf } from "../syntax/tree.ts";
import { compile } from "./compile.ts";
import { Draft, keyOf } from "./draft.ts";
import { destructure, type Env, type Filter, type Scope, withPattern } from "./scope.ts";
import { onlyResult } from "./streams.ts";

/** The keys of a plain path such as `.a[$b]`. */
function keysIn(node: Node): Node[] | undefined {
  if (node.kind === "identity") return [];
  if (node.kind !== "index" || node.isOptional) return undefined;
  const before = keysIn(node.target);
  return before && [...before, node.key];
}

/**
 * Most uses of `reduce` gather into their state, as `. + [$x]` and `.[$x.id] = $x` do. If nothing else looks at the
 * state, it can be changed in place. A copy on each pass would take quadratic time.
 */
function compileGathering(update: Node, scope: Scope): ((draft: Draft, env: Env) => void) | undefined {
  if (update.kind !== "assign" && !(update.kind === "binary" && update.left.kind === "identity")) return undefined;
  const { operator, left, right } = update;
  const steps = operator === "+" || operator === "=" ? keysIn(left) : undefined;
  if (steps === undefined || [...steps, right].some((each) => readsInput(each, scope))) return undefined;
  const [keys, values] = [steps.map((each) => compile(each, scope)), compile(right, scope)];
  return (draft, env) => {
    const resultOf = (filter: Filter) => onlyResult((emit) => filter(null, env, emit));
    const value = resultOf(values);
    const path = keys.map((key) => keyOf(resultOf(key)));
    if (operator === "=") draft.set(path, value);
    else draft.add(path, value);
  };
}

export function compileLoop(node: NodeOf<"reduce" | "foreach">, scope: Scope): Filter {
  const inner = withPattern(scope, node.pattern);
  const [source, start] = [compile(node.source, scope), compile(node.start, scope)];
  const startOf = (input: Json, env: Env) => onlyResult((emit) => start(input, env, emit));
  const gather = node.kind === "reduce" ? compileGathering(node.update, inner) : undefined;
  if (gather) {
    return (input, env, emit) => {
      const draft = new Draft(startOf(input, env));
      source(input, env, (item) => gather(draft, destructure(env, node.pattern, item)));
      emit(draft.value);
    };
  }
  const [update, extract] = [compile(node.update, inner), compile(node.extract, inner)];
  return (input, env, emit) => {
    let state = startOf(input, env);
    source(input, env, (item) => {
      const [before, itemEnv] = [state, destructure(env, node.pattern, item)];
      // An update with no result leaves null.
      state = null;
      update(before, itemEnv, (after) => {
        state = after;
        if (node.kind === "foreach") extract(after, itemEnv, emit);
      });
    });
    if (node.kind === "reduce") emit(state);
  };
}
