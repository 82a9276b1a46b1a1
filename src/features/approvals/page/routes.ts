import { z } from "zod";
import { Refusal } from "../../../base/refusal.ts";
import type { Outgoing } from "../../../http/exchange.ts";
import { readText } from "../../../http/input.ts";
import { asRefusal } from "../../../http/problems.ts";
import { openRoute } from "../../../http/route.ts";
import type { Scope } from "../../../kernel/instance/scope.ts";
import type { Keyring } from "../../../storage/keyring.ts";
import type { Scopes } from "../../../tenancy/scopes.ts";
import { readDelegates } from "../../delegations/delegates.ts";
import type { Approval } from "../approval.ts";
import { approvalId } from "../approval.ts";
import type { DecisionNeeds } from "../decide.ts";
import { decideApproval } from "../decide.ts";
import type { FindNeeds } from "../find.ts";
import { noSuchApproval } from "../find.ts";
import { MAX_COMMENT } from "../forms/check.ts";
import { type Seat, seatOf } from "../links.ts";
import { refusalFor } from "../refusals.ts";
import { findLatest } from "../retried.ts";
import { fieldsOf, valuesOf } from "./form.ts";
import { answerPage, messagePage } from "./page.ts";

/** Unknown query parameters are allowed, since mail systems add their own to links. */
const link = {
  path: "/approve/{token}",
  params: z.object({ token: z.string() }),
  query: z.looseObject({}),
  answers: { 200: null },
} as const;

export interface PageNeeds extends FindNeeds, DecisionNeeds {
  keyring: Keyring;
  scopes: Pick<Scopes, "get" | "requireLive">;
}

/** A person opens this in a browser, so errors are answered as HTML pages too. */
async function atSeat(
  needs: PageNeeds,
  token: string,
  act: (scope: Scope, seat: Seat, approval: Approval) => Promise<Outgoing>,
): Promise<Outgoing> {
  const seat = seatOf(needs.keyring, token);
  if (seat === undefined)
    return messagePage(
      404,
      "This link is not valid",
      "It may have been altered or cut short. Open it straight from the mail.",
    );
  let title = "Approval";
  try {
    await needs.clock.sync(0);
    const scope = await needs.scopes.get(seat.scope);
    if (scope === undefined) throw noSuchApproval();
    const { instance, approval } = await findLatest(needs, scope.id, seat.approval);
    title = approval.title;
    return await act(scope, { ...seat, approval: approvalId(instance, approval.bookmark) }, approval);
  } catch (error) {
    const { status, message } = asRefusal(error, "approvalLink");
    return messagePage(
      status,
      title,
      status >= 500 ? "The service cannot answer just now. Please try again in a minute." : message,
    );
  }
}

export const approvalPageRoutes = (needs: PageNeeds) => [
  openRoute(
    {
      method: "get",
      operationId: "showApprovalPage",
      summary: "The page behind a personal link; it changes nothing",
      ...link,
    },
    ({ params }) =>
      atSeat(needs, params.token, async (scope, { who }, approval) => {
        const refusal = refusalFor(approval, who, await readDelegates(needs.rows, scope.id, needs.clock.nowMs()));
        return refusal ? messagePage(200, approval.title, refusal.message) : answerPage(approval, who);
      }),
  ),

  openRoute(
    {
      method: "post",
      operationId: "answerApprovalPage",
      summary: "The page's form",
      consumes: ["application/x-www-form-urlencoded"],
      ...link,
    },
    ({ request, params }) =>
      atSeat(needs, params.token, async (scope, { who, approval: id }, approval) => {
        // Browsers send each line break as CRLF.
        const typed = new URLSearchParams((await readText(request)).replaceAll("%0D%0A", "%0A"));
        const [outcome, comment, fields] = [
          typed.get("outcome") ?? "",
          typed.get("comment")?.trim() || undefined,
          fieldsOf(approval.form),
        ];
        const data = valuesOf(fields, Object.fromEntries(typed), outcome === approval.outcomes[0]);
        try {
          if ((comment?.length ?? 0) > MAX_COMMENT)
            throw new Refusal("too-large", `A comment can have ${MAX_COMMENT} characters.`);
          await decideApproval(needs, scope, id, { by: who, outcome, comment, data });
          await needs.scopes.requireLive(scope.id);
        } catch (error) {
          if (!(error instanceof Refusal) || !["invalid-decision", "too-large"].includes(error.code)) throw error;
          return answerPage(approval, who, { status: error.status, message: error.message, typed });
        }
        return messagePage(200, approval.title, `Thank you. Your answer is recorded: ${outcome}.`);
      }),
  ),
];
