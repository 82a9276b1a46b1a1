// Parses jq 1.8, except for modules, `$__loc__`, `?//` and computed keys in a pattern. This file has the operators
// and whatever binds a name, and terms.ts has what stands between the operators.

import { askJq, unlessForJq } from "../compiled/ask-jq.ts";
import { patternOf, term } from "./terms.ts";
import { NAME, Tokens, VARIABLE } from "./tokens.ts";
import { call, type Node, type Operator } from "./tree.ts";

/** From the loosest to the tightest. `a == b == c` is an error, so those operators do not chain. */
const LEVELS: { operators: RegExp; chains: "left" | "right" | "never" }[] = [
  { operators: /^\/\/$/, chains: "right" },
  { operators: /^(?:[-|+*/%]|\/\/)?=$/, chains: "never" },
  { operators: /^or$/, chains: "left" },
  { operators: /^and$/, chains: "left" },
  { operators: /^(?:[=!]=|[<>]=?)$/, chains: "never" },
  { operators: /^[-+]$/, chains: "left" },
  { operators: /^[*/%]$/, chains: "left" },
];

function joined(operator: string, left: Node, right: Node): Node {
  if (operator === "//" || operator === "and" || operator === "or") return { kind: operator, left, right };
  if (operator === "=" || operator === "|=") return { kind: "assign", operator, left, right };
  if (/^[-+*/%]+=$/.test(operator)) return { kind: "assign", operator: operator.slice(0, -1) as Operator, left, right };
  return { kind: "binary", operator: operator as Operator, left, right };
}

/** Terms with operators between them, but no comma or pipe. */
export function expression(tokens: Tokens, level = 0): Node {
  const { operators, chains } = LEVELS[level] ?? {};
  if (operators === undefined) return term(tokens);
  let node = expression(tokens, level + 1);
  for (let operator = tokens.take(operators); operator; operator = tokens.take(operators)) {
    node = joined(operator, node, expression(tokens, chains === "right" ? level : level + 1));
    if (chains === "never") break;
  }
  return node;
}

/** Real jq turns syntax such as `"\(.)"`, `break` and `+` into calls of these, so defining one changes that syntax. */
const BEHIND_SYNTAX =
  /^(?:format\/1|error\/0|_(?:plus|minus|negate|multiply|divide|mod|(?:not)?equal|(?:less|greater)(?:eq)?|assign|modify)\/\d)$/;

function definition(tokens: Tokens): Node {
  const name = tokens.need(NAME);
  const written: string[] = [];
  if (tokens.take("(")) {
    do written.push(tokens.take(VARIABLE) ?? tokens.need(NAME));
    while (tokens.take(";"));
    tokens.need(")");
  }
  tokens.need(":");
  // `def f($a): body` is short for `def f(a): a as $a | body`.
  const body = written
    .filter((each) => each.startsWith("$"))
    .reduceRight<Node>(
      (inner, each) => ({
        kind: "bind",
        source: call(each.slice(1)),
        pattern: [{ name: each, path: [] }],
        body: inner,
      }),
      queryUpTo(tokens, ";"),
    );
  const parameters = written.map((each) => `${each.replace("$", "")}/0`);
  const signature = `${name}/${parameters.length}`;
  if ([signature, ...parameters].some((each) => BEHIND_SYNTAX.test(each))) askJq();
  // Real jq keeps the two parameters of `def f($a; a)` apart.
  if (new Set(parameters).size < parameters.length) askJq();
  return { kind: "def", name: signature, parameters, body, rest: query(tokens) };
}

/** What can stand between commas. One that binds a name takes in all that follows it. */
function part(tokens: Tokens): Node {
  if (tokens.take("def")) return definition(tokens);
  if (tokens.take("label")) {
    const name = `label ${tokens.need(VARIABLE)}`;
    tokens.need("|");
    return { kind: "label", name, body: query(tokens) };
  }
  const source = expression(tokens);
  if (!tokens.take("as")) return source;
  const pattern = patternOf(tokens);
  tokens.need("|");
  return { kind: "bind", source, pattern, body: query(tokens) };
}

export function query(tokens: Tokens): Node {
  const first = part(tokens);
  const parts = [first];
  while (tokens.take(",")) parts.push(part(tokens));
  const left: Node = parts.length === 1 ? first : { kind: "comma", parts };
  return tokens.take("|") ? { kind: "pipe", left, right: query(tokens) } : left;
}

export function queryUpTo(tokens: Tokens, closer: string): Node {
  const node = query(tokens);
  tokens.need(closer);
  return node;
}

/** Undefined if the source is not jq, or is jq that this parser does not know. */
export function parseJq(source: string): Node | undefined {
  // Real jq reads no further than a NUL.
  return unlessForJq(() => (source.includes("\0") ? askJq() : queryUpTo(new Tokens(source), "")));
}
