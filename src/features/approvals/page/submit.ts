// What each button of the page does.
import { Refusal } from "../../../base/refusal.ts";
import type { Outgoing } from "../../../http/exchange.ts";
import { asRefusal } from "../../../http/problems.ts";
import type { Scopes } from "../../../tenancy/scopes.ts";
import { claimTask, type DecisionNeeds, decideApproval, releaseTask } from "../decide.ts";
import { refusalOfAnswer } from "../forms/check.ts";
import { formOf, withDefaults } from "../forms/fields.ts";
import { demandsOf } from "../forms/outcomes.ts";
import { messagesByField, readForm } from "../forms/values.ts";
import type { FormState } from "./answer-form.ts";
import { answerPage, readingPage } from "./pages.ts";
import type { Posted } from "./posted.ts";
import { outcomeLabel, type Visit } from "./visit.ts";

export interface SubmitNeeds extends DecisionNeeds {
  scopes: Pick<Scopes, "requireLive">;
}

export const TRY_AGAIN = "The service cannot answer just now. Please try again in a minute.";

export const knownOutcome = ({ approval }: Visit, outcome: unknown) =>
  approval.outcomes.find((each) => each === outcome);

async function decide(needs: SubmitNeeds, visit: Visit, posted: Posted, state: FormState): Promise<Outgoing> {
  const { scope, id, approval, who } = visit;
  const { typed, files, fileError } = posted;
  const outcome = typed.get("outcome") ?? "";
  const { form, isComplete, hasOwnForm } = demandsOf(approval, outcome);
  const filled = readForm(formOf(form, typed), isComplete);
  const given = { by: who, outcome, comment: typed.get("comment")?.trim() || undefined, data: filled.data, files };
  const again = (status: number, found: readonly { pointer: string; message: string }[] = []) => {
    const errors = new Map([...messagesByField(filled, found), ...(state.errors ?? [])]);
    return answerPage(visit, { ...state, chosen: hasOwnForm ? outcome : state.chosen, errors }, status);
  };
  if (fileError) return again(413, (await refusalOfAnswer(needs.filterJobs, scope, approval, given))?.details.errors);
  try {
    const decided = await decideApproval(needs, scope, id, given);
    await needs.scopes.requireLive(scope.id);
    const thanks = `Thank you. Your answer is recorded: ${outcomeLabel(visit, outcome)}.`;
    return readingPage({ ...visit, approval: decided.approval }, 200, thanks, "good");
  } catch (error) {
    if (!(error instanceof Refusal))
      return again(asRefusal(error, "approvalLink").status, [{ pointer: "", message: TRY_AGAIN }]);
    if (error.details.errors === undefined) throw error;
    return again(error.status, error.details.errors);
  }
}

export async function submit(needs: SubmitNeeds, visit: Visit, posted: Posted): Promise<Outgoing> {
  const { scope, id, approval, who } = visit;
  const { typed, files, fileError } = posted;
  const [intent, outcome] = [typed.get("intent"), knownOutcome(visit, typed.get("outcome"))];
  const chosen = knownOutcome(visit, typed.get("chosen"));
  const state: FormState = { chosen, typed, kept: files, errors: new Map(fileError ? [["files", fileError]] : []) };
  const turnTo = (next: string | undefined) => {
    const [before, { form }] = [demandsOf(approval, chosen).form, demandsOf(approval, next)];
    return answerPage(visit, { ...state, chosen: next, typed: form === before ? typed : withDefaults(form, typed) });
  };
  if (intent === "claim" || intent === "release") {
    const changed = await (intent === "claim" ? claimTask : releaseTask)(needs, scope, id, who);
    await needs.scopes.requireLive(scope.id);
    const news = intent === "claim" ? "This task is now yours." : "You have released this task.";
    return answerPage({ ...visit, approval: changed.approval }, state, 200, news);
  }
  if (intent === "choose") return turnTo(undefined);
  if (typed.has("more")) return answerPage(visit, state);
  // A person sees an outcome's own form before it counts. A program, which sends no `chosen`, answers at once.
  const isUnseen = typed.has("chosen") && outcome !== chosen && demandsOf(approval, outcome).hasOwnForm;
  return isUnseen ? turnTo(outcome) : decide(needs, visit, posted, state);
}
