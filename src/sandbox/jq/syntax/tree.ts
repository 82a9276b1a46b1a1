// The tree that the parser makes of a jq expression.

import type { Json } from "../../../base/json.ts";

export type Key = string | number;

/** The variables that `as` binds, each with its path in the value. `[$a, {$b}]` has $a at [0] and $b at [1, "b"]. */
export type Pattern = { name: string; path: Key[] }[];

export type Operator = "+" | "-" | "*" | "/" | "%" | "==" | "!=" | "<" | "<=" | ">" | ">=";

/** A variable's name has its `$`, and a function's its number of arguments, as in `map/1`. */
export type Node =
  | { kind: "identity" }
  | { kind: "literal"; value: Json }
  | { kind: "number"; digits: string }
  | { kind: "text"; parts: Node[] }
  | { kind: "variable"; name: string }
  | { kind: "index"; target: Node; key: Node; isOptional: boolean }
  | { kind: "slice"; target: Node; from: Node; to: Node; isOptional: boolean }
  | { kind: "iterate"; target: Node; isOptional: boolean }
  | { kind: "array"; items: Node }
  | { kind: "object"; fields: [key: Node, value: Node][] }
  | { kind: "negate"; operand: Node }
  | { kind: "comma"; parts: Node[] }
  | { kind: "pipe" | "//" | "and" | "or"; left: Node; right: Node }
  | { kind: "binary"; operator: Operator; left: Node; right: Node }
  | { kind: "assign"; operator: "=" | "|=" | "//" | Operator; left: Node; right: Node }
  | { kind: "if"; test: Node; yes: Node; no: Node }
  | { kind: "try"; body: Node; handler: Node | undefined }
  | { kind: "bind"; source: Node; pattern: Pattern; body: Node }
  | { kind: "reduce" | "foreach"; source: Node; pattern: Pattern; start: Node; update: Node; extract: Node }
  | { kind: "label"; name: string; body: Node }
  | { kind: "break"; name: string }
  | { kind: "def"; name: string; parameters: string[]; body: Node; rest: Node }
  | { kind: "call"; name: string; args: Node[] };

export type NodeOf<Kind extends Node["kind"]> = Node & { kind: Kind };

export const IDENTITY: Node = { kind: "identity" };

export const literal = (value: Json): Node => ({ kind: "literal", value });

export const call = (name: string, args: Node[] = []): Node => ({ kind: "call", name: `${name}/${args.length}`, args });
