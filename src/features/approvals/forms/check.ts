// Whether an answer is complete, for the API and the mailed page alike.
import { type Json, toJson } from "../../../base/json.ts";
import { Refusal } from "../../../base/refusal.ts";
import type { MeteredJobs } from "../../../kernel/execute/scope-cpu.ts";
import type { Scope } from "../../../kernel/instance/scope.ts";
import type { Decision } from "../approval.ts";
import { type Field, formOf } from "./fields.ts";
import { type Asking, demandsOf, MAX_COMMENT } from "./outcomes.ts";
import { plainWords } from "./wording.ts";

const MAX_DATA_BYTES = 16 * 1024;

type Given = Pick<Decision, "outcome" | "comment" | "data">;
type FieldError = { pointer: string; message: string };

function labelAt(form: Field, pointer: string): string {
  const keys = pointer.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const inside = (field: Field | undefined, key: string) =>
    field?.children.find((child) => field.kind === "rows" || child.key === key);
  return keys.slice(1).reduce(inside, form)?.label ?? keys.at(-1) ?? "";
}

async function dataErrors(jobs: MeteredJobs, scope: Scope, schema: Json, value: Json, isComplete: boolean) {
  const report = await jobs.run(scope, { kind: "check", schema, value, isComplete });
  if (report === undefined) return [{ pointer: "/data", message: "Checking the form took too much CPU." }];
  if (report.mistakes.length === 0) return [];
  const form = formOf(schema);
  return report.mistakes.map((mistake) => {
    const words = plainWords(mistake, (pointer) => labelAt(form, pointer));
    const isOptional = !isComplete && mistake.rule !== "unwanted";
    return {
      pointer: `/data${mistake.pointer}`,
      message: isOptional ? `${words} You can also leave it empty.` : words,
    };
  });
}

function commentErrors(comment: string, isNeeded: boolean): FieldError[] {
  const pointer = "/comment";
  if (comment.length > MAX_COMMENT)
    return [{ pointer, message: `Use at most ${MAX_COMMENT} characters. This has ${comment.length}.` }];
  return isNeeded && comment.trim() === "" ? [{ pointer, message: "Write a comment to go with this answer." }] : [];
}

/** The refusal of an answer, with one entry for each wrong field. */
export async function refusalOfAnswer(
  filterJobs: MeteredJobs,
  scope: Scope,
  approval: Asking,
  { outcome, comment = "", data }: Given,
): Promise<Refusal | undefined> {
  const about = (code: Refusal["code"], pointer: string, message: string) =>
    new Refusal(code, message, { errors: [{ pointer, message }] });
  if (!approval.outcomes.includes(outcome))
    return about("invalid-decision", "/outcome", `The outcome must be one of: ${approval.outcomes.join(", ")}.`);
  if (toJson(data ?? null).length > MAX_DATA_BYTES)
    return about("too-large", "/data", `An answer's data can take ${MAX_DATA_BYTES / 1024} KiB.`);
  const { form, isComplete, needsComment } = demandsOf(approval, outcome);
  const isChecked = form !== undefined && (data !== undefined || isComplete);
  const errors = [
    ...(isChecked ? await dataErrors(filterJobs, scope, form, data ?? {}, isComplete) : []),
    ...commentErrors(comment, needsComment),
  ];
  if (errors.length === 0) return undefined;
  const causes = errors.map(({ pointer, message }) => `${pointer.slice(1, 200)}: ${message}`);
  const code = comment.length > MAX_COMMENT ? "too-large" : "invalid-decision";
  return new Refusal(code, `The form is not filled in as it should be. ${causes.join(" ")}`, { errors });
}

export async function requireValid(filterJobs: MeteredJobs, scope: Scope, approval: Asking, given: Given) {
  const refusal = await refusalOfAnswer(filterJobs, scope, approval, given);
  if (refusal) throw refusal;
}
