// Shows each kind of mail as the scope has worded it. The real writers make it, from a made-up request.
import { z } from "zod";
import { isoTime } from "../../../base/time.ts";
import { SCOPE } from "../../../http/parameters.ts";
import { scopeRoute } from "../../../http/route.ts";
import { DAY_MS } from "../../../quota/window.ts";
import type { Storage } from "../../../storage/storage.ts";
import type { ScopeId } from "../../../storage/store.ts";
import { alertContent, alertMessage } from "../../alerts/message.ts";
import { type Branding, readBranding } from "../../branding/branding.ts";
import type { Content } from "../../branding/content.ts";
import { brandedLetter } from "../../branding/letter.ts";
import { dataUrlOf } from "../../branding/logo.ts";
import { type MailKind, mailKind } from "../../branding/wording.ts";
import { readCalendar } from "../../calendar/rows.ts";
import type { Approval } from "../approval.ts";
import type { Invitation } from "./about.ts";
import { closingContent, invitationContent, reliefContent, resultContent } from "./content.ts";

const RECIPIENT = "lead@example.com";

export interface PreviewNeeds extends Pick<Storage, "rows" | "clock"> {
  publicUrl: string;
}

const sample = (nowMs: number): Approval => ({
  workflow: "invoices",
  bookmark: 1,
  task: "review",
  pointer: "/do/0/review",
  title: "Pay invoice 1042?",
  description: "The invoice is above the limit for automatic payment.",
  details: "The order was for **12 desks**.\n\n- 10 have been delivered\n- 2 follow next week",
  fields: [
    { label: "Vendor", value: "Example Furniture" },
    { label: "Amount", value: "4,380.00 EUR" },
  ],
  link: { url: "https://example.com/invoices/1042" },
  files: [{ id: "", name: "invoice-1042.pdf", contentType: "application/pdf", size: 48_000 }],
  requester: "buyer@example.com",
  order: "parallel",
  outcomes: ["approve", "reject"],
  rule: "first",
  seats: [],
  decisions: [],
  relieved: [],
  owed: [],
  status: "open",
  openedAtMs: nowMs,
  dueAtMs: nowMs + 3 * DAY_MS,
});

interface Setting {
  scope: ScopeId;
  branding: Branding;
  timeZone: string;
  publicUrl: string;
  nowMs: number;
}

function samplesFor({ scope, branding, timeZone, publicUrl, nowMs }: Setting): Record<MailKind, () => Content> {
  const about = (changed: Partial<Approval> = {}) => ({
    approval: { ...sample(nowMs), ...changed },
    branding,
    recipient: RECIPIENT,
  });
  const task: Partial<Approval> = { kind: "task", title: "Book invoice 1042", outcomes: ["done"] };
  const settled = (outcome: string): Partial<Approval> => ({
    status: "decided",
    outcome,
    decisions: [{ by: "finance@example.com", outcome, comment: "It matches the order.", at: isoTime(nowMs) }],
  });
  const inviting = (why: Invitation["why"], changed?: Partial<Approval>) => () =>
    invitationContent(about(changed), { why, seat: RECIPIENT, url: `${publicUrl}/approve/example`, timeZone });
  const faults = { type: "faulted" as const, workflow: "invoices", count: 2, instances: ["inv-1042", "inv-1043"] };
  return {
    asked: inviting("asked"),
    reminded: inviting("reminded"),
    escalated: inviting("escalated"),
    taskAsked: inviting("asked", task),
    taskReminded: inviting("reminded", task),
    taskEscalated: inviting("escalated", task),
    decided: () => closingContent(about(settled("approve"))),
    done: () => closingContent(about({ ...task, ...settled("done") })),
    expired: () => closingContent(about({ status: "expired" })),
    cancelled: () => closingContent(about({ status: "cancelled" })),
    reassigned: () => reliefContent(about()),
    result: () => resultContent(about(settled("approve"))),
    alert: () => alertContent(alertMessage(publicUrl, scope, [faults]), branding.words),
  };
}

export const previewRoute = ({ rows, clock, publicUrl }: PreviewNeeds) =>
  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/branding/preview`,
      operationId: "previewMail",
      summary: "One kind of mail in the scope's look and words, about a made-up request; nothing is sent",
      role: "reader",
      query: z.strictObject({ kind: mailKind.default("asked") }),
      answers: { 200: z.object({ subject: z.string(), text: z.string(), html: z.string() }) },
    },
    async ({ scope: { id: scope }, query: { kind } }) => {
      const [branding, { timeZone }] = await Promise.all([readBranding(rows, scope), readCalendar(rows, scope)]);
      const content = samplesFor({ scope, branding, timeZone, publicUrl, nowMs: clock.nowMs() })[kind]();
      const { subject, text, html, images: [logo] = [] } = brandedLetter(branding, [RECIPIENT], content);
      // A browser cannot follow `cid:`.
      const shown = logo ? html.replace(`"cid:${logo.id}"`, `"${dataUrlOf(logo)}"`) : html;
      return { status: 200, body: { subject, text, html: shown } };
    },
  );
