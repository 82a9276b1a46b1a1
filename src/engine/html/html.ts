// An expression that gives HTML. Only the text written in the expression is markup, and all data is escaped.
import type { Json } from "../../base/json.ts";
import type { Evaluation } from "../../language/evaluator.ts";
import { MAX_HTML_LENGTH, withRawHtml } from "../../language/html.ts";
import { joined } from "./escaping.ts";
import { Origins } from "./origins.ts";

/** The results of several runs must be equal, but only a run in real jq replaces half of a surrogate pair. */
const wellFormed = (result: Evaluation): Evaluation =>
  result.ok && typeof result.value === "string" ? { ok: true, value: result.value.toWellFormed() } : result;

export function evaluateHtml(source: string, jq: (source: string) => Evaluation): Evaluation {
  const plain = wellFormed(jq(withRawHtml(source)));
  if (!plain.ok || typeof plain.value !== "string") return plain;
  if (plain.value.length > MAX_HTML_LENGTH)
    return { ok: false, message: `The HTML is longer than ${MAX_HTML_LENGTH} characters.` };
  const origins = new Origins(source, plain.value, (marked): Json | undefined => {
    const result = wellFormed(jq(marked));
    return result.ok ? result.value : undefined;
  });
  // Most other literals are there to be compared, which makes them slow to follow, and read the same as data does.
  const first = joined(origins.follow(/[<>&"']/));
  const { html, misplaced } = first.hasDoubts ? joined(origins.follow(/./s)) : first;
  return misplaced === undefined
    ? { ok: true, value: html }
    : {
        ok: false,
        message: `Data stands ${misplaced}, where it cannot be text. If you trust it, pass it through raw_html.`,
      };
}
