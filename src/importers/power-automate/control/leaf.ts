// An action that holds no others, with its retries, its timeout and the keeping of its result.

import { type JsonObject, objectIn, own, toJson } from "../../../base/json.ts";
import { asYaml, at, literal, member, term } from "../../workflow/jq.ts";
import { Task, UNTRANSLATED_ERROR, Untranslatable } from "../../workflow/task.ts";
import type { Translated } from "../actions/action.ts";
import { translateAction } from "../actions/index.ts";
import type { Place } from "../place.ts";
import { durationOf } from "./durations.ts";
import { standardError } from "./outcome.ts";
import { addRetries } from "./retries.ts";
import { asOne, embedded, everyTask } from "./step.ts";
import type { Simple } from "./variables.ts";

/** The key of `$context` that holds the body of the Response that ran. */
export const RESPONSE = "response";

/** An action that is set up for testing does nothing, and gives a result that the definition holds. */
function staticResultOf({ runtimeConfiguration }: JsonObject, place: Place): Translated | undefined {
  const { name, staticResultOptions } = objectIn(objectIn(runtimeConfiguration).staticResult);
  if (typeof staticResultOptions !== "string" || staticResultOptions.toLowerCase() !== "enabled") return undefined;
  const given = own(objectIn(place.source.definition.staticResults), typeof name === "string" ? name : "");
  if (given === undefined) throw new Untranslatable("Its static result is not in the definition.");
  place.findings.differs(place.name, "It has a static result switched on, so only that result was carried over.");
  const { status = "Succeeded", outputs = {}, error } = objectIn(given);
  if (status === "Succeeded") return { task: { set: embedded(literal(outputs).text) } };
  const type = standardError(status === "TimedOut" ? "timeout" : "runtime");
  const detail = asYaml(literal(objectIn(error).message ?? "The static result is a failure."));
  return { task: { raise: { error: { type, status: 500, detail } } } };
}

export const leaf: Simple = (site, place) => {
  const { name, action, known, flow } = site;
  const translated = staticResultOf(action, place) ?? translateAction(action, place);
  const { task: given, outputs = (result) => result, isRetried, isResponse } = translated;
  const inner = Array.isArray(given) ? given : [new Task(name, given)];
  const bodies = everyTask(inner).map(({ body }) => body);
  if (isRetried) addRetries(inner, site, place);
  const limit = objectIn(action.limit).timeout;
  const timeout = limit ? { after: asYaml(durationOf(limit, "timeout", place)) } : undefined;
  if (objectIn(action.runtimeConfiguration).secureData)
    flow.findings.differs(
      place.name,
      "The flow hid its inputs or outputs. Weir's history shows them, with secrets masked.",
    );
  known.outputs = outputs;
  known.isAnswered = bodies.some(({ call, run }) => call !== undefined || run !== undefined);
  flow.hasResponse ||= isResponse === true;

  function exportOf(): string | undefined {
    const kept = known.result.isKept ? known.result.storing().as : undefined;
    if (!isResponse) return kept;
    // Only the first Response answers the caller.
    return `{${RESPONSE}: ${at("term", member(outputs(term("$output")), "body"))}} + ${kept ? `(${kept})` : "$context"}`;
  }

  function tasks(): Task[] {
    const as = exportOf();
    const added = { ...(timeout && { timeout }), ...(as && { export: { as } }) };
    const task =
      Array.isArray(given) || given.then ? new Task(name, { do: inner }) : asOne(name, inner, ...Object.keys(added));
    Object.assign(task.body, added);
    return [task];
  }

  const hasEffects = bodies.some((body) => body.set === undefined && body.do === undefined);
  return {
    canFail:
      timeout !== undefined ||
      bodies.some(({ set, wait }) => !(set ?? wait)) ||
      /\$\{|"(output|input|if)"/.test(toJson(inner)),
    canTimeOut: timeout !== undefined,
    hasEffects,
    // A child flow may have an action that was not translated.
    fatal: bodies.some(({ run }) => run) ? [UNTRANSLATED_ERROR] : [],
    tasks,
  };
};
