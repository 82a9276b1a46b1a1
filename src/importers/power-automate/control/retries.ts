// Retry policies.

import { type JsonObject, objectIn } from "../../../base/json.ts";
import { asYaml } from "../../workflow/jq.ts";
import { type Body, Task, Untranslatable } from "../../workflow/task.ts";
import type { Place } from "../place.ts";
import { countOf, durationOf, millisecondsOf } from "./durations.ts";
import { everyTask } from "./step.ts";
import type { Site } from "./surroundings.ts";

const when =
  '($error.type | endswith("/communication") or endswith("/timeout")) and ($error.status | . == 408 or . == 429 or . >= 500)';
const EXPONENTIAL = { exponential: {} };
/** Flows wait a random time in each of four ranges, from 5 to 45 seconds. These four waits lie in those ranges. */
const DEFAULT_POLICY = { when, delay: "PT5S", backoff: EXPONENTIAL, limit: { attempt: { count: 4 } } };

/** These repeat a request by themselves, if that is safe. */
const CONNECTORS: readonly unknown[] = ["sharepoint", "graph"];

function policyOf(policy: JsonObject, isExponential: boolean, place: Place): Body {
  const count = Number(countOf(policy.count ?? null, "retry count", place).constant?.value);
  if (Number.isNaN(count)) throw new Untranslatable("Its retry count is given by an expression.");
  const interval = durationOf(policy.interval ?? null, "retry interval", place);
  const fixed = { when, delay: asYaml(interval), limit: { attempt: { count } } };
  if (!isExponential) return fixed;
  const longestMs = millisecondsOf(durationOf(policy.maximumInterval ?? "P1D", "longest retry interval", place));
  const firstMs = millisecondsOf(interval);
  if (!longestMs || !firstMs || firstMs * 2 ** (count - 1) <= longestMs) return { ...fixed, backoff: EXPONENTIAL };
  // Weir's backoff has no ceiling, so doubling would soon wait far longer than the flow did.
  place.findings.differs(place.name, "Its waits between retries grow evenly up to the longest, and do not double.");
  return { ...fixed, delay: { seconds: Math.ceil(longestMs / count / 1000) }, backoff: { linear: {} } };
}

/** Retries each request by itself, so that an action of several tasks does not repeat those that went well. */
export function addRetries(tasks: readonly Task[], { action, flow }: Site, place: Place): void {
  const policy = objectIn(objectIn(action.inputs).retryPolicy);
  const type = typeof policy.type === "string" ? policy.type.toLowerCase() : "default";
  if (!["default", "none", "fixed", "exponential"].includes(type))
    throw new Untranslatable(`The retry policy ${policy.type} is not supported.`);
  for (const task of everyTask(tasks)) {
    const { if: test, then, ...body } = task.body;
    const isConnector = CONNECTORS.includes(body.call);
    if (!isConnector && body.call !== "http") continue;
    if (isConnector && type === "none")
      place.findings.differs(
        place.name,
        "Weir repeats a request to Microsoft 365 if that is safe, even with no retry policy.",
      );
    if (type === "none" || (isConnector && type === "default")) continue;
    if (type === "default") flow.use.retries.default = DEFAULT_POLICY;
    const retry = type === "default" ? type : policyOf(policy, type === "exponential", place);
    task.body = { if: test, try: [new Task(task.name, body)], catch: { retry }, then };
  }
}
