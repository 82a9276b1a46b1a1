// Compiles a filter that names places, such as the left side of `=` or the argument of `del`.

import { type Json, own } from "../../../base/json.ts";
import type { Key, Node, NodeOf } from "../syntax/tree.ts";
import { askJq, fail } from "./ask-jq.ts";
import { COST, deeper, spend } from "./attempt.ts";
import { SELECTORS } from "./built-ins/generators.ts";
import { compile } from "./compile.ts";
import { keyOf, type Path, pathOf } from "./draft.ts";
import { destructure, type Env, type Scope, withPattern } from "./scope.ts";
import { type Emit, failureOf, firstOf } from "./streams.ts";
import { eachIn, index, isIterable, isTrue, lookUp } from "./values.ts";

export interface Place {
  path: Path;
  value: Json;
}

export type Finder = (from: Place, env: Env, emit: Emit<Place>) => void;

function inside({ path }: Place, key: Key, value: Json): Place {
  spend(deeper(path.length) * COST.item);
  return { path: [...path, key], value };
}

const step = (from: Place, key: Key) => inside(from, key, index(from.value, key));

/** `..` */
function eachPlace(from: Place, emit: Emit<Place>): void {
  emit(from);
  if (isIterable(from.value)) eachIn(from.value, (value, key) => eachPlace(inside(from, key, value), emit));
}

function compileCall({ name, args: [argument] }: NodeOf<"call">, scope: Scope): Finder {
  if (scope.includes(name)) return askJq();
  const selector = own(SELECTORS, name);
  if (selector) return (from, _env, emit) => selector(from.value) && emit(from);
  if (name === "empty/0") return () => undefined;
  if (name === "recurse/0") return (from, _env, emit) => eachPlace(from, emit);
  if (name === "first/0" || name === "last/0")
    return (from, _env, emit) => emit(step(from, name === "last/0" ? -1 : 0));
  if (argument && name === "first/1") {
    const find = compilePaths(argument, scope);
    return (from, env, emit) => {
      const first = firstOf<Place>((found) => find(from, env, found));
      if (first) emit(first);
    };
  }
  const filter = argument ? compile(argument, scope) : askJq();
  if (name === "select/1") return (from, env, emit) => filter(from.value, env, (test) => isTrue(test) && emit(from));
  if (name === "getpath/1")
    return (from, env, emit) => filter(from.value, env, (path) => emit(pathOf(path).reduce(step, from)));
  return askJq();
}

function compileIndex(node: NodeOf<"index">, scope: Scope): Finder {
  const [targets, keys] = [compilePaths(node.target, scope), compile(node.key, scope)];
  return (from, env, emit) =>
    keys(from.value, env, (key) =>
      targets(from, env, (target) => {
        const value = lookUp(target.value, key);
        if (value !== undefined) emit(inside(target, keyOf(key), value));
        else if (!node.isOptional) fail();
      }),
    );
}

export function compilePaths(node: Node, scope: Scope): Finder {
  const finder = (child: Node) => compilePaths(child, scope);
  switch (node.kind) {
    case "identity":
      return (from, _env, emit) => emit(from);
    case "index":
      return compileIndex(node, scope);
    case "iterate": {
      const targets = finder(node.target);
      return (from, env, emit) =>
        targets(from, env, (target) => {
          if (node.isOptional && !isIterable(target.value)) return;
          eachIn(target.value, (value, key) => emit(inside(target, key, value)));
        });
    }
    case "pipe": {
      const [left, right] = [finder(node.left), finder(node.right)];
      return (from, env, emit) => left(from, env, (place) => right(place, env, emit));
    }
    case "comma": {
      const parts = node.parts.map(finder);
      return (from, env, emit) => {
        spend(parts.length);
        for (const part of parts) part(from, env, emit);
      };
    }
    case "if": {
      const [test, yes, no] = [compile(node.test, scope), finder(node.yes), finder(node.no)];
      return (from, env, emit) => test(from.value, env, (value) => (isTrue(value) ? yes : no)(from, env, emit));
    }
    case "try": {
      const body = node.handler ? askJq() : finder(node.body);
      return (from, env, emit) => failureOf((found) => body(from, env, found), emit);
    }
    case "bind": {
      // Real jq would add the steps of a pattern such as `[$a]` to the path.
      if (node.pattern.some(({ path }) => path.length > 0)) return askJq();
      const [source, body] = [compile(node.source, scope), compilePaths(node.body, withPattern(scope, node.pattern))];
      return (from, env, emit) =>
        source(from.value, env, (value) => body(from, destructure(env, node.pattern, value), emit));
    }
    case "call":
      return compileCall(node, scope);
    default:
      return askJq();
  }
}
