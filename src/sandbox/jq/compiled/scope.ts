// The names that an expression has bound, as the compiler knows them and as they are when it runs.

import type { Json } from "../../../base/json.ts";
import type { Bindings } from "../../../language/evaluator.ts";
import type { Pattern } from "../syntax/tree.ts";
import { askJq } from "./ask-jq.ts";
import type { Emit, JqFunction } from "./streams.ts";
import { valueAt } from "./values.ts";

/** The variables, functions and labels that the expression itself has defined at some place in it. */
export type Scope = readonly string[];

/** The innermost name with its value or function, linked to those around it. */
export interface Env {
  readonly bindings: Bindings;
  readonly outer?: Env;
  readonly name?: string;
  readonly meaning?: Json | JqFunction;
}

export type Filter = (input: Json, env: Env, emit: Emit) => void;

export const define = (outer: Env, name: string, meaning: Json | JqFunction): Env => ({
  bindings: outer.bindings,
  outer,
  name,
  meaning,
});

/** For a name that the compiler has found in the scope. */
export function meaningOf<Meaning extends Json | JqFunction>(env: Env, name: string): Meaning {
  let found: Env | undefined = env;
  while (found && found.name !== name) found = found.outer;
  return found?.meaning as Meaning;
}

export function withPattern(scope: Scope, pattern: Pattern): Scope {
  const names = pattern.map(({ name }) => name);
  return new Set(names).size < names.length ? askJq() : [...scope, ...names];
}

export function destructure(env: Env, pattern: Pattern, value: Json): Env {
  return pattern.reduce((inner, { name, path }) => define(inner, name, valueAt(value, path)), env);
}
