// The pages behind a personal link.
import { html } from "hono/html";
import type { Outgoing } from "../../../http/exchange.ts";
import { answerForm, type FormState } from "./answer-form.ts";
import { messagePage, notice, page } from "./frame.ts";
import { answersCard, requestCard } from "./request.ts";
import { canRead, type Visit } from "./visit.ts";

export function answerPage(visit: Visit, state: FormState, status = 200, news?: string): Outgoing {
  const title = `${state.errors?.size ? "Not sent: " : ""}${visit.approval.title}`;
  const request = requestCard(visit, news && notice(news, "good"));
  return page(status, title, html`${request}${answersCard(visit)}${answerForm(visit, state)}`, visit.branding);
}

/** For someone who cannot answer now, or has just done so. */
export function readingPage(visit: Visit, status: number, message: string, tone?: "good"): Outgoing {
  const { approval, branding } = visit;
  if (!canRead(visit)) return messagePage(status, approval.title, message, branding);
  return page(
    status,
    approval.title,
    html`${requestCard(visit, notice(message, tone))}${answersCard(visit)}`,
    branding,
  );
}
