import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { isObject, type Json, type JsonObject, objectIn, own, toJson } from "../../../../base/json.ts";
import { JQ_FUNCTIONS } from "./jq-functions.ts";
import { tokensOf } from "./tokens.ts";
import { WEIR_FUNCTIONS } from "./weir-functions.ts";

/** What an expression can read. Of the values, only the names of their fields matter. */
export interface Known {
  input?: Json;
  variables: JsonObject;
}

const VARIABLES: Record<string, string> = {
  context: "What earlier tasks kept with export.",
  input: "The task's input.",
  output: "The task's output, in export.as.",
  secrets: "The secrets that use.secrets names.",
  task: "The task's name, definition, input and start.",
  workflow: "The instance's id, subject, input and start.",
  runtime: "The scope and its variables, under metadata.",
  item: "The item of this pass.",
  index: "The position of this pass, from 0.",
  error: "The error that was caught.",
  outcome: "How the task ended.",
};

const FUNCTIONS = Object.entries({ ...JQ_FUNCTIONS, ...WEIR_FUNCTIONS }).map(([form, info]) => {
  const [label = form] = form.split("(");
  const detail = form.slice(label.length);
  return snippetCompletion(label + detail.replaceAll(/\w+/g, "#{$&}"), { label, detail, info });
});

const NAME = /^\w*$/;

function fieldsOf(value: Json | undefined): Completion[] {
  return Object.keys(objectIn(value)).map((label) => ({
    label,
    apply: /^[A-Za-z_]\w*$/.test(label) ? label : toJson(label),
  }));
}

/** Completes the expression that begins at `start`. */
export function completeJq(context: CompletionContext, start: number, known: Known): CompletionResult | null {
  const before = context.state.sliceDoc(start, context.pos);
  // A letter at the cursor shows whether the cursor is in a string or a comment.
  const kind = tokensOf(`${before}x`).at(-1)?.kind;
  if (kind === "text" || kind === "comment") return null;
  const chain = /[$@]?[\w.]*$/.exec(before.slice(-500))?.[0] ?? "";
  const [root = "", ...fields] = chain.split(".");
  const word = fields.pop();
  if (word !== undefined) {
    const top = root === "" ? known.input : root.startsWith("$") ? own(known.variables, root.slice(1)) : undefined;
    const value = fields.reduce((part, name) => (isObject(part) ? own(part, name) : undefined), top);
    // A dot alone is a whole expression, and Enter after it must not take a field.
    return chain === "." && !context.explicit
      ? null
      : { from: context.pos - word.length, options: fieldsOf(value), validFor: NAME };
  }
  if (chain === "" ? !context.explicit : /^\d/.test(chain)) return null;
  const bound = Array.from(before.matchAll(/\bas \$(\w+)/g), ([, name = ""]) => name);
  const variables = [...new Set([...Object.keys(known.variables), ...bound])].map((name) => ({
    label: `$${name}`,
    info: own(VARIABLES, name),
    boost: 1,
  }));
  // Enter after `then` or `true` is meant as a new line.
  const isWhole = /^(if|then|elif|else|end|as|and|or|try|catch|true|false|null)$/.test(chain);
  const options = chain.startsWith("$") ? variables : chain === "" ? [...variables, ...FUNCTIONS] : FUNCTIONS;
  return isWhole ? null : { from: context.pos - chain.length, options };
}
