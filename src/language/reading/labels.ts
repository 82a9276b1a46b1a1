// `metadata` is free-form, so whatever is wrong with its `labels` is a warning, and the workflow is still published.
import { isObject, type Json } from "../../base/json.ts";
import {
  isLabelExpression,
  labelRulesIn,
  MAX_LABEL_RULES,
  MAX_LABELS,
  problemOfLabel,
  TOO_MANY_LABELS,
} from "../labels.ts";
import type { Site } from "./site.ts";

function checkLabel(site: Site, name: string, rule: Json): void {
  const problem = problemOfLabel(name, typeof rule === "string" && !isLabelExpression(rule) ? rule : "");
  if (problem) site.fail(problem);
  else if (typeof rule === "object" && rule !== null) site.fail("A label is text, a number, a boolean or null.");
  else if (isLabelExpression(rule)) site.expression(rule);
}

export function checkLabels(site: Site, given: unknown): void {
  if (given === undefined || given === null) return;
  const { findings } = site.reading;
  const earlier = findings.length;
  const rules = isObject(given) ? Object.values(given) : [];
  if (!isObject(given)) site.fail("This is not a mapping of names to values, so it sets no labels.");
  if (rules.length > MAX_LABEL_RULES || rules.filter((rule) => rule !== null).length > MAX_LABELS)
    site.fail(`${TOO_MANY_LABELS} The rest are left out.`);
  const firstOfOneLabel = findings.length;
  for (const [name, rule] of labelRulesIn(given)) checkLabel(site.at(name), name, rule);
  for (const finding of findings.slice(firstOfOneLabel))
    finding.message += ' The label is left out. Text other than plain words is written as ${ "v1.2" }.';
  for (const finding of findings.slice(earlier)) finding.code = "label-not-set";
}
