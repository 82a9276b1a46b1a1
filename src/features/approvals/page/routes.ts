import { z } from "zod";
import { Refusal } from "../../../base/refusal.ts";
import { requirePace } from "../../../http/access.ts";
import type { Outgoing } from "../../../http/exchange.ts";
import { asRefusal } from "../../../http/problems.ts";
import { openRoute } from "../../../http/route.ts";
import type { RateLimit } from "../../../quota/rate.ts";
import type { Scopes } from "../../../tenancy/scopes.ts";
import { readBranding } from "../../branding/branding.ts";
import { readCalendar } from "../../calendar/rows.ts";
import { readDelegates } from "../../delegations/delegates.ts";
import { download } from "../../files/download.ts";
import { approvalId } from "../approval.ts";
import { type FindNeeds, noSuchApproval } from "../find.ts";
import { type LinkNeeds, seatOf } from "../links.ts";
import { refusalFor } from "../refusals.ts";
import { findLatest } from "../retried.ts";
import { messagePage } from "./frame.ts";
import { answerPage, readingPage } from "./pages.ts";
import { readPosted } from "./posted.ts";
import { knownOutcome, type SubmitNeeds, submit, TRY_AGAIN } from "./submit.ts";
import { canRead, type Visit } from "./visit.ts";

/** Unknown query parameters are allowed, since mail systems add their own to links. */
const link = {
  path: "/approve/{token}",
  params: z.object({ token: z.string() }),
  query: z.looseObject({}),
  answers: { 200: null },
} as const;

export interface PageNeeds extends FindNeeds, SubmitNeeds, LinkNeeds {
  scopes: Pick<Scopes, "get" | "requireLive">;
  rateLimit: RateLimit;
}

/** A person opens this in a browser, so errors are answered as HTML pages too. */
async function visiting(needs: PageNeeds, token: string, act: (visit: Visit) => Promise<Outgoing>): Promise<Outgoing> {
  const { rows, clock, keyring, scopes, publicUrl } = needs;
  const seat = seatOf(keyring, token);
  if (seat === undefined)
    return messagePage(
      404,
      "This link is not valid",
      "It may have been altered or cut short. Open it straight from the mail.",
    );
  let visit: Visit | undefined;
  try {
    await clock.sync(0);
    const scope = await scopes.get(seat.scope);
    if (scope === undefined) throw noSuchApproval();
    const [{ instance, approval }, delegates, branding, { timeZone }] = await Promise.all([
      // After a retry, an old link leads to the approval that took its place.
      findLatest(needs, scope.id, seat.approval),
      readDelegates(rows, scope.id, clock.nowMs()),
      readBranding(rows, scope.id),
      readCalendar(rows, scope.id),
    ]);
    const path = new URL(`${publicUrl}/approve/${token}`).pathname;
    visit = {
      scope,
      id: approvalId(instance, approval.bookmark),
      approval,
      who: seat.who,
      delegates,
      branding,
      timeZone,
      path,
    };
    return await act(visit);
  } catch (error) {
    const { status, message } = asRefusal(error, "approvalLink");
    return messagePage(
      status,
      visit?.approval.title ?? "Approval",
      status >= 500 ? TRY_AGAIN : message,
      visit?.branding,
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
      query: z.looseObject({ outcome: z.string().optional().describe("Opens the page with this outcome chosen.") }),
    },
    ({ params, query }) =>
      visiting(needs, params.token, async (visit) => {
        const refusal = refusalFor(visit.approval, visit.who, visit.delegates);
        if (refusal) return readingPage(visit, 200, refusal.message);
        const { outcomes } = visit.approval;
        return answerPage(visit, { chosen: outcomes.length === 1 ? outcomes[0] : knownOutcome(visit, query.outcome) });
      }),
  ),

  openRoute(
    {
      method: "post",
      operationId: "answerApprovalPage",
      summary: "The page's form",
      consumes: ["application/x-www-form-urlencoded", "multipart/form-data"],
      ...link,
    },
    ({ request, params }) =>
      visiting(needs, params.token, async (visit) => {
        const { scope, id, approval, who, delegates } = visit;
        // Before the body is read, so that a link that cannot answer stores no file.
        const refusal = refusalFor(approval, who, delegates);
        if (refusal) return readingPage(visit, refusal.status, refusal.message);
        const owner = `link;${id};${who}`;
        requirePace(needs.rateLimit, `${scope.id};${owner}`);
        return submit(needs, visit, await readPosted(needs.fileStore, scope.id, owner, request));
      }),
  ),

  openRoute(
    {
      method: "get",
      operationId: "downloadApprovalPageFile",
      summary: "A file of the approval behind a personal link, or of one of its answers",
      ...link,
      path: "/approve/{token}/files/{file}",
      params: z.object({ token: z.string(), file: z.string() }),
      answers: { 200: z.file() },
    },
    ({ params }) =>
      visiting(needs, params.token, async (visit) => {
        const { approval, scope } = visit;
        const listed = [approval, ...approval.decisions].flatMap(({ files = [] }) => files);
        const file = listed.find(({ id }) => id === params.file);
        if (file === undefined || !canRead(visit)) throw new Refusal("not-found", "This link leads to no such file.");
        // A workflow may have given the file another name.
        return download({ ...(await needs.fileStore.open(scope.id, file.id)), name: file.name });
      }),
  ),
];
