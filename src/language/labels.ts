// Labels: short texts by which an instance is found.
import { z } from "zod";
import { isObject, type Json } from "../base/json.ts";

/** Each label has an index row, and all of a commit's rows must fit one transaction. */
export const MAX_LABELS = 10;
const MAX_LABEL_LENGTH = 256;
/** Enough for one task to remove every label and set as many others. */
export const MAX_LABEL_RULES = 2 * MAX_LABELS;

export const TOO_MANY_LABELS = `An instance can have ${MAX_LABELS} labels.`;
const TOO_LONG = `A label's value has up to ${MAX_LABEL_LENGTH} characters.`;
const NAME_RULE =
  "A label's name is up to 63 letters, digits, dots, hyphens and underscores, and starts with a letter or digit.";

export type Labels = Record<string, string>;

export function problemOfLabel(name: string, value = ""): string | undefined {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,62}$/u.test(name)) return NAME_RULE;
  return value.length > MAX_LABEL_LENGTH ? TOO_LONG : undefined;
}

/** The labels of a start. */
export const givenLabels = z
  .record(z.string(), z.string("A label's value is text. Put it in quotes."))
  .superRefine((labels, context) => {
    const entries = Object.entries(labels);
    if (entries.length > MAX_LABELS) return context.addIssue(TOO_MANY_LABELS);
    for (const [name, value] of entries) {
      const message = problemOfLabel(name, value);
      if (message) context.addIssue({ code: "custom", message, path: [name] });
    }
  })
  .describe(`Up to ${MAX_LABELS} names, each with a text of up to ${MAX_LABEL_LENGTH} characters.`);

/** `metadata` is free-form, so its `labels` can be anything. Only a mapping sets labels. */
export const labelRulesIn = (given: unknown) =>
  (isObject(given) ? Object.entries(given).slice(0, MAX_LABEL_RULES) : []) as [name: string, rule: Json][];

/** Plain words, such as `in review`, stand for themselves. All other text is jq, with or without `${ }`. */
export const isLabelExpression = (rule: Json): rule is string =>
  typeof rule === "string" && !/^[\p{L}\p{M}\p{N} _-]*$/u.test(rule);
