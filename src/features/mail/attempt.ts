// Tries one parcel of the outbox, and sorts what went wrong into what is tried again and what is reported.

import { logProblem } from "../../base/log.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Sender } from "../../outbound/http.ts";
import { DAY_MS } from "../../quota/window.ts";
import type { Clock } from "../../storage/clock.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { type Dispatch, newReport, type Parcel, type Report, type WebhookParcel } from "./outbox.ts";
import { type Delivery, type PostingNeeds, postMail } from "./posting.ts";
import { signingSecrets } from "./signing.ts";
import { callWebhook } from "./webhook.ts";

const GIVE_UP_MS = { letter: 30 * DAY_MS, webhook: 3 * DAY_MS };

export interface AttemptNeeds extends PostingNeeds {
  rows: RowStore;
  clock: Clock;
  sender: Sender;
}

export interface Attempt {
  /** A mail was offered to the server, and so counts towards its limits. */
  wasOffered: boolean;
  again?: Parcel;
  retryAtMs: number;
  reports: Report[];
}

async function postWebhook({ rows, clock, sender }: AttemptNeeds, scope: Scope, parcel: WebhookParcel) {
  const secrets = parcel.secret ? [parcel.secret] : await signingSecrets(rows, scope, clock.nowMs());
  return callWebhook(sender, parcel, secrets);
}

export async function attempt(
  needs: AttemptNeeds,
  delivery: Delivery,
  row: Dispatch,
  parcel: Parcel,
): Promise<Attempt> {
  const { instance, sinceMs, failures } = row;
  const kind = parcel.kind === "webhook" ? "webhook" : "letter";
  const posted = await (parcel.kind === "webhook"
    ? postWebhook(needs, delivery.scope, parcel)
    : postMail(needs, delivery, parcel));
  const isGivenUp = failures > 10 && needs.clock.nowMs() - sinceMs > GIVE_UP_MS[kind];
  const problems = (posted ?? []).map((problem) => ({ ...problem, isFinal: problem.isFinal || isGivenUp }));
  for (const { isFinal, detail } of problems)
    logProblem(`${kind}-${isFinal ? "undelivered" : "delayed"}`, { scope: delivery.scope.id, instance }, detail);

  const passing = problems.filter(({ isFinal }) => !isFinal);
  const retryAtMs = Math.max(0, ...passing.map((problem) => problem.retryAtMs ?? 0));
  if (parcel.kind === "webhook") {
    // Of the failures that may pass only the first is told, so that three days of them do not fill the history.
    const reports = problems.flatMap(({ isFinal, detail: message }) =>
      isFinal || failures === 0
        ? newReport({ type: `notify.${isFinal ? "failed" : "delayed"}`, details: { message } })
        : [],
    );
    return { wasOffered: false, again: passing.length > 0 ? parcel : undefined, retryAtMs, reports };
  }
  const waiting = passing.flatMap(({ to = [] }) => to);
  const composed = parcel.kind === "composed" ? { topic: parcel.topic, about: parcel.about } : undefined;
  const reports = problems.flatMap(({ isFinal, to = [], detail: message }) =>
    isFinal ? newReport({ type: "email.failed", details: { to, message }, composed }) : [],
  );
  return {
    wasOffered: posted !== undefined,
    again: passing.length > 0 ? { ...parcel, envelope: waiting.length > 0 ? waiting : parcel.envelope } : undefined,
    retryAtMs,
    reports,
  };
}
