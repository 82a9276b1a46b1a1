// Compiles each kind of node to a closure. Results come in the very order that real jq gives them: for example, the
// right side of `+` changes slowest, and the first field of an object does.

import type { Json, JsonObject } from "../../../base/json.ts";
import { readsInput } from "../syntax/reads.ts";
import type { Node, NodeOf } from "../syntax/tree.ts";
import { askJq, fail } from "./ask-jq.ts";
import { compileAssignment } from "./assignments.ts";
import { nest, paidFor, spend } from "./attempt.ts";
import { compileCall, compileDefinition } from "./calls.ts";
import { compileLoop } from "./loops.ts";
import { OPERATORS } from "./operators.ts";
import { define, destructure, type Filter, meaningOf, type Scope, withPattern } from "./scope.ts";
import { collect, combine, type Emit, failureOf, stoppable } from "./streams.ts";
import { computed, doubleOf, eachIn, isIterable, isTrue, lookUp, readNumber, setField, slice } from "./values.ts";

/** Gives `build`'s result for every combination of the filters' results. */
function combining(filters: Filter[], build: (values: readonly Json[], emit: Emit) => void): Filter {
  return (input, env, emit) =>
    combine(
      filters,
      (filter, found) => filter(input, env, found),
      (values) => build(values, emit),
    );
}

/** A step of a path gives undefined for an error, which a `?` forgives. */
function emitStep(value: Json | undefined, isOptional: boolean, emit: Emit): void {
  if (value !== undefined) emit(value);
  else if (!isOptional) fail();
}

function objectOf(keysAndValues: readonly Json[]): JsonObject {
  const object = {};
  nest();
  spend(keysAndValues.length);
  for (let at = 0; at < keysAndValues.length; at += 2) {
    const key = keysAndValues[at];
    setField(object, typeof key === "string" ? key : fail(), keysAndValues[at + 1] ?? null);
  }
  return object;
}

const COMPILERS: { [Kind in Node["kind"]]: (node: NodeOf<Kind>, scope: Scope) => Filter } = {
  identity: () => (input, _env, emit) => emit(input),
  literal: (node) => (_input, _env, emit) => emit(node.value),
  number({ digits }) {
    if (!/^(?:0|[1-9]\d{0,14})$/.test(digits)) return (_input, _env, emit) => emit(readNumber(digits));
    const value = Number(digits);
    return (_input, _env, emit) => emit(value);
  },
  text: ({ parts }, scope) =>
    combining(compileAll(parts.toReversed(), scope), (texts, emit) =>
      emit(texts.reduce<string>((rest, text) => paidFor(String(text)) + rest, "")),
    ),
  variable({ name }, scope) {
    if (scope.includes(name)) return (_input, env, emit) => emit(meaningOf<Json>(env, name));
    const bare = name.slice(1);
    return (_input, { bindings }, emit) => {
      const value = bindings.variable(bare);
      emit(value === undefined ? askJq() : value);
    };
  },
  index(node, scope) {
    const [targets, keys] = [compile(node.target, scope), compile(node.key, scope)];
    return (input, env, emit) =>
      keys(input, env, (key) => targets(input, env, (target) => emitStep(lookUp(target, key), node.isOptional, emit)));
  },
  slice: (node, scope) =>
    combining(compileAll([node.from, node.to, node.target], scope), ([from = null, to = null, target = null], emit) =>
      emitStep(slice(target, from, to), node.isOptional, emit),
    ),
  iterate(node, scope) {
    const targets = compile(node.target, scope);
    return (input, env, emit) =>
      targets(input, env, (target) => {
        if (isIterable(target) || !node.isOptional) eachIn(target, (value) => emit(value));
      });
  },
  array(node, scope) {
    const items = compile(node.items, scope);
    return (input, env, emit) => emit(collect((found) => items(input, env, found)));
  },
  object: ({ fields }, scope) => combining(compileAll(fields.flat(), scope), (values, emit) => emit(objectOf(values))),
  negate(node, scope) {
    const operand = compile(node.operand, scope);
    return (input, env, emit) => operand(input, env, (value) => emit(computed(-doubleOf(value))));
  },
  comma(node, scope) {
    const parts = compileAll(node.parts, scope);
    return (input, env, emit) => {
      spend(parts.length);
      for (const part of parts) part(input, env, emit);
    };
  },
  pipe(node, scope) {
    const [left, right] = sidesOf(node, scope);
    return (input, env, emit) => left(input, env, (value) => right(value, env, emit));
  },
  "//"(node, scope) {
    const [left, right] = sidesOf(node, scope);
    return (input, env, emit) => {
      let isFound = false;
      left(input, env, (value) => {
        isFound ||= isTrue(value);
        if (isTrue(value)) emit(value);
      });
      if (!isFound) right(input, env, emit);
    };
  },
  and: compileLogic,
  or: compileLogic,
  binary(node, scope) {
    const [[left, right], operate] = [sidesOf(node, scope), OPERATORS[node.operator]];
    return (input, env, emit) => right(input, env, (b) => left(input, env, (a) => emit(operate(a, b))));
  },
  assign: compileAssignment,
  if(node, scope) {
    const [test, yes, no] = [compile(node.test, scope), compile(node.yes, scope), compile(node.no, scope)];
    return (input, env, emit) => test(input, env, (value) => (isTrue(value) ? yes : no)(input, env, emit));
  },
  try(node, scope) {
    const [body, handler] = [compile(node.body, scope), node.handler && compile(node.handler, scope)];
    const needsMessage = node.handler !== undefined && readsInput(node.handler, scope);
    return (input, env, emit) => {
      const failure = failureOf((found) => body(input, env, found), emit);
      if (failure)
        handler?.(failure.value === undefined && needsMessage ? askJq() : (failure.value ?? null), env, emit);
    };
  },
  bind({ pattern, ...node }, scope) {
    const [source, body] = [compile(node.source, scope), compile(node.body, withPattern(scope, pattern))];
    return (input, env, emit) => source(input, env, (value) => body(input, destructure(env, pattern, value), emit));
  },
  reduce: compileLoop,
  foreach: compileLoop,
  label({ name, ...node }, scope) {
    const body = compile(node.body, [...scope, name]);
    return (input, env, emit) => stoppable((stop) => body(input, define(env, name, stop), emit));
  },
  break: ({ name }, scope) => (scope.includes(name) ? (_input, env) => meaningOf<() => never>(env, name)() : askJq()),
  def: compileDefinition,
  call: compileCall,
};

function compileLogic(node: NodeOf<"and" | "or">, scope: Scope): Filter {
  const [[left, right], settles] = [sidesOf(node, scope), node.kind === "or"];
  return (input, env, emit) =>
    left(input, env, (a) => (isTrue(a) === settles ? emit(settles) : right(input, env, (b) => emit(isTrue(b)))));
}

const sidesOf = ({ left, right }: { left: Node; right: Node }, scope: Scope) =>
  [compile(left, scope), compile(right, scope)] as const;

const compileAll = (nodes: Node[], scope: Scope) => nodes.map((node) => compile(node, scope));

/** Asks for real jq if the node holds anything that is not compiled. */
export function compile(node: Node, scope: Scope): Filter {
  return (COMPILERS[node.kind] as (node: Node, scope: Scope) => Filter)(node, scope);
}
