import { isObject, type Json } from "../base/json.ts";
import type { Bindings, Evaluation, Evaluator } from "../language/evaluator.ts";
import { bareJq, embeddedJq } from "../language/expression.ts";
import { fault } from "./fault.ts";
import { evaluateHtml } from "./html/html.ts";

export function asText(value: Json, what: string): string {
  if (typeof value !== "object") return String(value);
  const found = value === null ? "null" : Array.isArray(value) ? "a list" : "an object";
  throw fault("expression", `${what} must be text, a number or a boolean, but it is ${found}.`);
}

function resultOf(source: string, result: Evaluation): Json {
  if (!result.ok) throw fault("expression", `${result.message} (in: ${source.trim().slice(0, 200)})`);
  return result.value;
}

/** Evaluates the parts of a definition that hold expressions. `.` is `input` unless a call gives another. */
export class Templates {
  readonly #evaluator: Evaluator;
  readonly #bindings: Bindings;
  readonly #input: Json;

  constructor(evaluator: Evaluator, bindings: Bindings, input: Json) {
    this.#evaluator = evaluator;
    this.#bindings = bindings;
    this.#input = input;
  }

  /** For fields that are always an expression. */
  evaluate(expression: string, input = this.#input): Json {
    const source = bareJq(expression);
    return resultOf(source, this.#evaluator.jq(source, input, this.#bindings));
  }

  /** Like `fill`, for HTML. Text that is no expression is markup as it stands. */
  html(template: Json): Json {
    const source = typeof template === "string" ? embeddedJq(template) : undefined;
    if (source === undefined) return this.fill(template);
    const jq = (each: string) => this.#evaluator.jq(each, this.#input, this.#bindings);
    return resultOf(source, evaluateHtml(source, jq));
  }

  holds(expression: string, input = this.#input): boolean {
    const value = this.evaluate(expression, input);
    return value !== false && value !== null;
  }

  /** Replaces each whole string `${ }` in a part of the definition. Results are never searched for more. */
  fill(template: Json, input = this.#input): Json {
    if (typeof template === "string")
      return embeddedJq(template) === undefined ? template : this.evaluate(template, input);
    if (Array.isArray(template)) return template.map((item) => this.fill(item, input));
    if (!isObject(template)) return template;
    return Object.fromEntries(Object.entries(template).map(([key, value]) => [key, this.fill(value, input)]));
  }

  transform(rule: Json, input = this.#input): Json {
    return typeof rule === "string" ? this.evaluate(rule, input) : this.fill(rule, input);
  }

  text(template: string, what: string): string {
    return asText(this.fill(template), what);
  }
}
