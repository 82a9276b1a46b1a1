// `metadata.labels`. A label that cannot be set is noted in the history, and never faults the instance.
import { type Json, own } from "../base/json.ts";
import { isLabelExpression, labelRulesIn, MAX_LABELS, problemOfLabel, TOO_MANY_LABELS } from "../language/labels.ts";
import { Expressions } from "./expressions.ts";
import { Fault, fault } from "./fault.ts";
import type { Frame } from "./machine.ts";
import type { Run } from "./run.ts";
import { asText } from "./templates.ts";

/** Null removes the label. */
function textOf(name: string, rule: Json, evaluate: (expression: string) => Json): string | null {
  const value = isLabelExpression(rule) ? evaluate(rule) : rule;
  const text = value === null ? null : asText(value, "A label");
  const problem = problemOfLabel(name, text ?? "");
  if (problem) throw fault("expression", problem);
  return text;
}

function applyRules(run: Run, frame: Frame, rules: [string, Json][], evaluate: (expression: string) => Json): void {
  const leaveOut = (label: string, message = "") => run.record("label.ignored", frame, { label, message });
  const labels = new Map(Object.entries(run.labels));
  const changes = new Map<string, string | null>();
  for (const [name, rule] of rules) {
    try {
      const text = textOf(name, rule, evaluate);
      if (text !== (labels.get(name) ?? null)) changes.set(name, text);
      if (text === null) labels.delete(name);
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown;
      leaveOut(name, thrown.error.detail);
    }
  }
  // Those that are removed have made room by now.
  for (const [name, text] of changes) {
    if (text === null) continue;
    if (labels.has(name) || labels.size < MAX_LABELS) labels.set(name, text);
    else if (changes.delete(name)) leaveOut(name, TOO_MANY_LABELS);
  }
  if (changes.size === 0) return;
  run.labels = Object.fromEntries(labels);
  run.record("labels.changed", frame, { labels: Object.fromEntries(changes) });
}

/** The workflow's own labels, over its input as it was given. A label of the start wins over one of the same name. */
export function labelAtStart(run: Run, root: Frame): void {
  const rules = labelRulesIn(run.program.workflow.document.metadata?.labels);
  const unset = rules.filter(([name]) => own(run.labels, name) === undefined);
  if (unset.length > 0) applyRules(run, root, unset, (rule) => new Expressions(run, root).evaluate(rule));
}

/** The labels of a task that has completed, over its output. */
export function labelAfterTask(run: Run, frame: Frame, output: Json): void {
  const rules = labelRulesIn(run.nearestTask(frame).task.metadata?.labels);
  if (rules.length > 0)
    applyRules(run, frame, rules, (rule) => new Expressions(run, frame, { output }).evaluate(rule, output));
}
