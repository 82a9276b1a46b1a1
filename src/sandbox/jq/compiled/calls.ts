// Compiles calls and definitions. A name means the expression's own function, or else Weir's, or else jq's.

import { type Json, own } from "../../../base/json.ts";
import type { Bindings } from "../../../language/evaluator.ts";
import { type HostFunction, JqError } from "../host-function.ts";
import { NAMED_FUNCTIONS } from "../named-functions.ts";
import type { NodeOf } from "../syntax/tree.ts";
import { askJq, fail } from "./ask-jq.ts";
import { compileCallOnPlaces } from "./assignments.ts";
import { paidFor, spend } from "./attempt.ts";
import { BUILT_INS } from "./built-ins/all.ts";
import { compile } from "./compile.ts";
import { define, type Env, type Filter, meaningOf, type Scope } from "./scope.ts";
import { combine, type JqFunction, type Stream } from "./streams.ts";

const STEPS_A_NAMED_CALL = 10;

function callNamed(named: HostFunction, input: Json, values: readonly Json[], bindings: Bindings): Json {
  spend(STEPS_A_NAMED_CALL);
  // A function can make a large value of a text, by parsing it, so the text is paid for too.
  if (typeof input === "string") paidFor(input);
  try {
    const result = named.call(input, [...values], bindings);
    // One with a shortcut only picks a list from its input, and does not make it.
    if (Array.isArray(result) && !named.shortcut) spend(result.length);
    return typeof result === "string" ? paidFor(result) : result;
  } catch (thrown) {
    if (!(thrown instanceof JqError || thrown instanceof SyntaxError)) throw thrown;
    // Real jq may take the shortcut, and so not fail.
    return named.shortcut ? askJq() : fail();
  }
}

function calling(args: Filter[], find: (env: Env) => JqFunction): Filter {
  return (input, env, emit) => {
    spend(1);
    find(env)(
      input,
      emit,
      ...args.map(
        (arg): Stream =>
          (value, found) =>
            arg(value, env, found),
      ),
    );
  };
}

export function compileCall(node: NodeOf<"call">, scope: Scope): Filter {
  const { name } = node;
  const onPlaces = scope.includes(name) ? undefined : compileCallOnPlaces(node, scope);
  if (onPlaces) return onPlaces;
  const args = node.args.map((arg) => compile(arg, scope));
  if (scope.includes(name)) return calling(args, (env) => meaningOf<JqFunction>(env, name));
  const named = own(NAMED_FUNCTIONS, name.slice(0, name.indexOf("/")));
  if (named?.arities.includes(args.length)) {
    return (input, env, emit) =>
      combine(
        args,
        (arg, found) => arg(input, env, found),
        (values) => emit(callNamed(named, input, values, env.bindings)),
      );
  }
  if (name === "now/0") return (_input, { bindings }, emit) => emit(bindings.nowMs / 1000);
  const builtIn = BUILT_INS[name] ?? askJq();
  return calling(args, () => builtIn);
}

export function compileDefinition({ name, parameters, ...node }: NodeOf<"def">, scope: Scope): Filter {
  const [body, rest] = [compile(node.body, [...scope, name, ...parameters]), compile(node.rest, [...scope, name])];
  return (input, outer, emit) => {
    const env: Env = define(outer, name, (value, found, ...args) => {
      const inner = args.reduce((sofar, arg, at) => define(sofar, parameters[at] ?? "", arg), env);
      body(value, inner, found);
    });
    rest(input, env, emit);
  };
}
