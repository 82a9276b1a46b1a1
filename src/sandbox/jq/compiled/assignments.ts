// Compiles what changes or lists places: `=`, `|=`, `+=` and the like, `del`, `path` and `pick`.

import type { Json } from "../../../base/json.ts";
import type { Node, NodeOf } from "../syntax/tree.ts";
import { compile } from "./compile.ts";
import { Draft, type Path, without } from "./draft.ts";
import { OPERATORS } from "./operators.ts";
import { compilePaths, type Place } from "./paths.ts";
import type { Env, Filter, Scope } from "./scope.ts";
import { collect, type Emit, firstOf } from "./streams.ts";
import { isTrue } from "./values.ts";

type Places = (input: Json, env: Env, emit: Emit<Place>) => void;

function compilePlaces(node: Node, scope: Scope): Places {
  const find = compilePaths(node, scope);
  return (value, env, emit) => find({ path: [], value }, env, emit);
}

/** `|=` takes the first result of its right side, and deletes a place for which there is none. */
function modifying(places: Places, change: Filter): Filter {
  return (input, env, emit) => {
    const draft = new Draft(input);
    const emptied: Path[] = [];
    places(input, env, ({ path }) => {
      const value = firstOf((found) => change(draft.get(path), env, found));
      if (value === undefined) emptied.push(path);
      else draft.set(path, value);
    });
    emit(without(draft.value, emptied));
  };
}

export function compileAssignment({ operator, left, right }: NodeOf<"assign">, scope: Scope): Filter {
  const [places, values] = [compilePlaces(left, scope), compile(right, scope)];
  if (operator === "|=") return modifying(places, values);
  const operate = operator === "//" ? orElse : operator === "=" ? undefined : OPERATORS[operator];
  return (input, env, emit) =>
    values(input, env, (value) => {
      const draft = new Draft(input);
      places(input, env, ({ path }) => draft.set(path, operate ? operate(draft.get(path), value) : value));
      emit(draft.value);
    });
}

const orElse = (old: Json, value: Json) => (isTrue(old) ? old : value);

const FUNCTIONS_OF_PLACES: Record<string, (places: Places) => Filter> = {
  "path/1": (places) => (input, env, emit) => places(input, env, ({ path }) => emit([...path])),
  "del/1": (places) => (input, env, emit) =>
    emit(
      without(
        input,
        collect<Path>((found) => places(input, env, ({ path }) => found(path))),
      ),
    ),
  "pick/1": (places) => (input, env, emit) => {
    const draft = new Draft(null);
    places(input, env, ({ path, value }) => draft.set(path, value));
    emit(draft.value);
  },
};

/** Undefined unless it is one of the functions whose argument names places. */
export function compileCallOnPlaces({ name, args: [argument] }: NodeOf<"call">, scope: Scope): Filter | undefined {
  return argument && FUNCTIONS_OF_PLACES[name]?.(compilePlaces(argument, scope));
}
