// Whether an answer is complete, for the API and the mailed page alike.
import { toJson } from "../../../base/json.ts";
import { Refusal } from "../../../base/refusal.ts";
import type { MeteredJobs } from "../../../kernel/execute/scope-cpu.ts";
import type { Scope } from "../../../kernel/instance/scope.ts";
import type { Approval, Decision } from "../approval.ts";

export const MAX_COMMENT = 4000;
const MAX_DATA_BYTES = 16 * 1024;

/** Whoever turns a request down need not fill in its form. */
export async function requireValid(
  filterJobs: MeteredJobs,
  scope: Scope,
  { outcomes, form }: Approval,
  { outcome, data }: Omit<Decision, "at">,
): Promise<void> {
  const invalid = (pointer: string, message: string) =>
    new Refusal("invalid-decision", message, { errors: [{ pointer, message }] });
  if (!outcomes.includes(outcome)) throw invalid("/outcome", `The outcome must be one of: ${outcomes.join(", ")}.`);
  if (toJson(data ?? null).length > MAX_DATA_BYTES)
    throw new Refusal("too-large", `An answer's data can take ${MAX_DATA_BYTES / 1024} KiB.`);
  if (form === undefined || (data === undefined && outcome !== outcomes[0])) return;
  const report = await filterJobs.run(scope, { kind: "check", schema: form, value: data ?? {} });
  const violation = report ? report.violation : "checking it took too much CPU";
  if (violation !== undefined) throw invalid("/data", `The form is not filled in as it should be: ${violation}.`);
}
