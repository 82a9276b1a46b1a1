// Parses what stands between jq's operators: paths, literals, calls, and forms such as `if` and `reduce`.

import { askJq } from "../compiled/ask-jq.ts";
import { expression, query, queryUpTo } from "./parser.ts";
import { FIELD, NAME, type Tokens, VARIABLE } from "./tokens.ts";
import { call, IDENTITY, type Key, literal, type Node, type Pattern } from "./tree.ts";

const KEYWORD = /^(?:as|def|if|then|elif|else|end|and|or|reduce|foreach|try|catch|label|import|include|module|break)$/;

/** A string. `format` is what turns each interpolated value into text. */
function text(tokens: Tokens, format = "@text"): Node {
  let piece = tokens.textAfter('"');
  if (piece.isLast) return literal(piece.text);
  const parts = [literal(piece.text)];
  while (!piece.isLast) {
    const left = query(tokens);
    piece = tokens.textAfter(")");
    parts.push({ kind: "pipe", left, right: call(format) }, literal(piece.text));
  }
  return { kind: "text", parts };
}

function several<Item>(tokens: Tokens, between: string, closer: string, item: () => Item): Item[] {
  const items = [item()];
  while (tokens.take(between)) items.push(item());
  tokens.need(closer);
  return items;
}

function fieldPattern(tokens: Tokens, path: Key[]): Pattern {
  const name = tokens.take(VARIABLE);
  const key = name?.slice(1) ?? tokens.take(NAME) ?? plainText(tokens);
  const own = name === undefined ? [] : [{ name, path: [...path, key] }];
  if (name !== undefined && tokens.next !== ":") return own;
  tokens.need(":");
  return [...own, ...patternOf(tokens, [...path, key])];
}

function plainText(tokens: Tokens): string {
  const piece = tokens.textAfter('"');
  return piece.isLast ? piece.text : askJq();
}

export function patternOf(tokens: Tokens, path: Key[] = []): Pattern {
  let position = 0;
  if (tokens.take("[")) return several(tokens, ",", "]", () => patternOf(tokens, [...path, position++])).flat();
  if (tokens.take("{")) return several(tokens, ",", "}", () => fieldPattern(tokens, path)).flat();
  return [{ name: tokens.need(VARIABLE), path }];
}

function fieldValue(tokens: Tokens): Node {
  const left = expression(tokens);
  return tokens.take("|") ? { kind: "pipe", left, right: fieldValue(tokens) } : left;
}

function field(tokens: Tokens): [Node, Node] {
  if (tokens.take("(")) {
    const key = queryUpTo(tokens, ")");
    tokens.need(":");
    return [key, fieldValue(tokens)];
  }
  const name = tokens.take(VARIABLE);
  if (name !== undefined) {
    const variable: Node = { kind: "variable", name };
    return tokens.take(":") ? [variable, fieldValue(tokens)] : [literal(name.slice(1)), variable];
  }
  const key = tokens.next === '"' ? text(tokens) : literal(tokens.need(NAME));
  if (tokens.take(":")) return [key, fieldValue(tokens)];
  return key.kind === "literal" ? [key, { kind: "index", target: IDENTITY, key, isOptional: false }] : askJq();
}

function object(tokens: Tokens): Node {
  const fields: [Node, Node][] = [];
  while (!tokens.take("}")) {
    fields.push(field(tokens));
    if (tokens.next !== "}") tokens.need(",");
  }
  return { kind: "object", fields };
}

function choice(tokens: Tokens): Node {
  const [test, yes] = [queryUpTo(tokens, "then"), query(tokens)];
  const word = tokens.need(/^(?:elif|else|end)$/);
  const no = word === "elif" ? choice(tokens) : word === "else" ? queryUpTo(tokens, "end") : IDENTITY;
  return { kind: "if", test, yes, no };
}

function loop(tokens: Tokens, kind: "reduce" | "foreach"): Node {
  const source = expression(tokens);
  tokens.need("as");
  const pattern = patternOf(tokens);
  tokens.need("(");
  const [start, update] = [queryUpTo(tokens, ";"), query(tokens)];
  const extract = kind === "foreach" && tokens.take(";") ? query(tokens) : IDENTITY;
  tokens.need(")");
  return { kind, source, pattern, start, update, extract };
}

function named(tokens: Tokens, name: string): Node {
  if (name === "if") return choice(tokens);
  if (name === "reduce" || name === "foreach") return loop(tokens, name);
  if (name === "try")
    return { kind: "try", body: term(tokens), handler: tokens.take("catch") ? term(tokens) : undefined };
  if (name === "break") return { kind: "break", name: `label ${tokens.need(VARIABLE)}` };
  if (KEYWORD.test(name)) return askJq();
  if (tokens.take("("))
    return call(
      name,
      several(tokens, ";", ")", () => query(tokens)),
    );
  return name === "null" ? literal(null) : name === "true" || name === "false" ? literal(name === "true") : call(name);
}

function head(tokens: Tokens): Node {
  // A field is left for `term` to read.
  if (FIELD.test(tokens.next)) return IDENTITY;
  if (tokens.next === '"') return text(tokens);
  const token = tokens.advance();
  if (token === ".") return tokens.next === '"' ? indexed(tokens, IDENTITY, text(tokens)) : IDENTITY;
  if (token === "..") return call("recurse");
  if (token === "(") return queryUpTo(tokens, ")");
  if (token === "[")
    return { kind: "array", items: tokens.take("]") ? { kind: "comma", parts: [] } : queryUpTo(tokens, "]") };
  if (token === "{") return object(tokens);
  if (token === "-") return { kind: "negate", operand: term(tokens) };
  if (token.startsWith("@")) return tokens.next === '"' ? text(tokens, token) : call(token);
  if (/^\.?\d/.test(token)) return { kind: "number", digits: token };
  if (VARIABLE.test(token)) return { kind: "variable", name: token };
  return NAME.test(token) ? named(tokens, token) : askJq();
}

/** A `?` after a step of a path forgives only that step, and not what comes before it. */
const isOptional = (tokens: Tokens) => tokens.take("?") !== undefined;

function indexed(tokens: Tokens, target: Node, key: Node): Node {
  return { kind: "index", target, key, isOptional: isOptional(tokens) };
}

function bracketed(tokens: Tokens, target: Node): Node {
  if (tokens.take("]")) return { kind: "iterate", target, isOptional: isOptional(tokens) };
  const from = tokens.next === ":" ? undefined : query(tokens);
  if (from && tokens.take("]")) return indexed(tokens, target, from);
  tokens.need(":");
  const to = from && tokens.take("]") ? literal(null) : queryUpTo(tokens, "]");
  return { kind: "slice", target, from: from ?? literal(null), to, isOptional: isOptional(tokens) };
}

export function term(tokens: Tokens): Node {
  let node = head(tokens);
  for (;;) {
    const name = tokens.take(FIELD);
    const hasDot = name === undefined && tokens.take(".") !== undefined;
    if (name !== undefined) node = indexed(tokens, node, literal(name.slice(1)));
    else if (tokens.take("[")) node = bracketed(tokens, node);
    else if (hasDot) node = indexed(tokens, node, text(tokens));
    else if (tokens.take("?")) node = { kind: "try", body: node, handler: undefined };
    else return node;
  }
}
