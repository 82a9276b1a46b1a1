// Finds which parts of its input and variables an expression can read, so that real jq need be given no more.
//
// It follows plain paths such as `$workflow.input.items[$index]`, also through pipes and `as`. Whatever else is done with a
// value counts as reading all of it.

import { isObject, type Json, own } from "../../../base/json.ts";
import type { Key, Node, Pattern } from "./tree.ts";

/** A place in the input or in a variable. Unless it is read whole, only the places inside it are read. */
export class Part {
  isWhole = false;
  readonly inside = new Map<Key, Part>();

  at(key: Key): Part {
    const part = this.inside.get(key) ?? new Part();
    this.inside.set(key, part);
    return part;
  }

  get isRead(): boolean {
    return this.isWhole || this.inside.size > 0;
  }

  /** The value without what is not read. It keeps its type, which jq names if a path does not fit it. */
  of(value: Json): Json {
    if (!this.isRead) return null;
    if (this.isWhole || typeof value !== "object" || value === null) return value;
    const parts = [...this.inside];
    if (isObject(value))
      return Object.fromEntries(parts.map(([key, part]) => [key, part.of(own(value, String(key)) ?? null)]));
    const last = parts.reduce((most, [key]) => (typeof key === "number" ? Math.max(most, key) : most), -1);
    return value.slice(0, last + 1).map((item, at) => this.inside.get(at)?.of(item) ?? null);
  }
}

/** These functions do nothing with their input but give it to their arguments. */
export const IGNORING_INPUT = new Set(
  `now/0 empty/0 env/0 nan/0 infinite/0 range/1 range/2 range/3 error/1 first/1 last/1 limit/2 isempty/1 pow/2
  guid/0 guid/1 random_integer/2 utc_now/0 integers/2 compare/2 is_equal/2 plus/2 minus/2 times/2 divide/2
  modulo/2`.split(/\s+/),
);

const TAKING_PLACES = ["path/1", "del/1", "pick/1", "_assign/2", "_modify/2"];

/** For each name that the expression has defined, the parts that it may stand for. */
type Names = ReadonlyMap<string, readonly Part[]>;

class Reader {
  readonly input = new Part();
  /** Has a part for each variable, by its name without the `$`. */
  readonly variables = new Part();
  readonly #variable: (name: string) => Json | undefined;
  /** Where a filter must name places, as in `del($a.b)`, jq's error shows the value that was indexed. */
  #mayNamePlaces = false;

  constructor(variable: (name: string) => Json | undefined) {
    this.#variable = variable;
  }

  /** Notes that all of the node's results are read. */
  read(node: Node, input: readonly Part[], names: Names): [] {
    for (const part of this.#follow(node, input, names)) part.isWhole = true;
    return [];
  }

  #readAs(mayNamePlaces: boolean, nodes: Node[], input: readonly Part[], names: Names): [] {
    const before = this.#mayNamePlaces;
    this.#mayNamePlaces = mayNamePlaces;
    for (const node of nodes) this.read(node, input, names);
    this.#mayNamePlaces = before;
    return [];
  }

  /** The value of a key such as `"a"`, `0` or `$item.id`, which is known before the expression runs. */
  #known(node: Node, names: Names): Json | undefined {
    if (node.kind === "literal") return node.value;
    if (node.kind === "number") return Number(node.digits);
    if (node.kind === "variable") return names.has(node.name) ? undefined : this.#variable(node.name.slice(1));
    if (node.kind !== "index") return undefined;
    const [target, key] = [this.#known(node.target, names), this.#known(node.key, names)];
    return isObject(target) && isPlainKey(key) && typeof key === "string" ? own(target, key) : undefined;
  }

  /** Gives the parts that the node's results may be. A result that is none of them was made from what is read whole. */
  #follow(node: Node, input: readonly Part[], names: Names): readonly Part[] {
    const follow = (child: Node) => this.#follow(child, input, names);
    const either = (children: Node[]) => [...new Set(children.flatMap(follow))];
    const read = (...children: Node[]) => children.flatMap((child) => this.read(child, input, names));
    switch (node.kind) {
      case "identity":
        return input;
      case "literal":
      case "number":
      case "break":
        return [];
      case "variable":
        return names.get(node.name) ?? [this.variables.at(node.name.slice(1))];
      case "index": {
        this.#readAs(false, [node.key], input, names);
        const key = this.#mayNamePlaces ? undefined : this.#known(node.key, names);
        return isPlainKey(key) ? follow(node.target).map((part) => part.at(key)) : read(node.target);
      }
      case "pipe":
        return this.#follow(node.right, limited(follow(node.left)), names);
      case "comma":
        return either(node.parts);
      case "if":
        read(node.test);
        return either([node.yes, node.no]);
      case "try":
        if (node.handler) this.read(node.handler, [], names);
        return follow(node.body);
      case "bind":
        return this.#follow(node.body, input, bound(names, node.pattern, limited(follow(node.source))));
      case "reduce":
      case "foreach": {
        const inner = bound(names, node.pattern, follow(node.source));
        return [...read(node.start), ...this.read(node.update, [], inner), ...this.read(node.extract, [], inner)];
      }
      case "label":
        return follow(node.body);
      case "def":
        // A call of it reads all of its input, so the body can add only variables.
        this.#readAs(true, [node.body], [], defining(names, [node.name, ...node.parameters]));
        return this.#follow(node.rest, input, defining(names, [node.name]));
      case "call":
        if (names.has(node.name) || !IGNORING_INPUT.has(node.name)) read({ kind: "identity" });
        if (names.has(node.name) || TAKING_PLACES.includes(node.name))
          return this.#readAs(true, node.args, input, names);
        return read(...node.args);
      case "assign":
        read({ kind: "identity" }, node.right);
        return this.#readAs(true, [node.left], input, names);
      case "text":
        return read(...node.parts);
      case "slice":
        return read(node.target, node.from, node.to);
      case "iterate":
        return read(node.target);
      case "array":
        return read(node.items);
      case "object":
        return read(...node.fields.flat());
      case "negate":
        return read(node.operand);
      default:
        return read(node.left, node.right);
    }
  }
}

/** Real jq would see half a surrogate pair as another character, and counts a negative position from the end. */
const isPlainKey = (key: Json | undefined): key is Key =>
  typeof key === "string" ? !/[\p{Cs}\ufffd]/u.test(key) : Number.isSafeInteger(key) && Number(key) >= 0;

const MAX_FOLLOWED = 32;

/** Each `(.a, .b) |` doubles the parts to follow, so past a limit they are read whole. */
function limited(parts: readonly Part[]): readonly Part[] {
  if (parts.length <= MAX_FOLLOWED) return parts;
  for (const part of parts) part.isWhole = true;
  return [];
}

const defining = (names: Names, added: readonly string[]): Names =>
  new Map([...names, ...added.map((name): [string, Part[]] => [name, []])]);

function bound(names: Names, pattern: Pattern, source: readonly Part[]): Names {
  const isPlain = pattern.length === 1 && pattern[0]?.path.length === 0;
  if (!isPlain) for (const part of source) part.isWhole = true;
  return new Map([...names, ...pattern.map(({ name }): [string, readonly Part[]] => [name, isPlain ? source : []])]);
}

export function readsOf(tree: Node, variable: (name: string) => Json | undefined): { input: Part; variables: Part } {
  const reader = new Reader(variable);
  reader.read(tree, [reader.input], new Map());
  return reader;
}

/** `defined` are the names that the expression around the node has defined. */
export function readsInput(node: Node, defined: readonly string[]): boolean {
  const reader = new Reader(() => undefined);
  reader.read(node, [reader.input], defining(new Map(), defined));
  return reader.input.isRead;
}
