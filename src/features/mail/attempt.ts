// Tries one parcel of the outbox, and sorts what went wrong into what is tried again and what is reported.

import { logProblem } from "../../base/log.ts";
import { type Instances, unlessGone } from "../../kernel/commit/instances.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Sender } from "../../outbound/http.ts";
import { DAY_MS } from "../../quota/window.ts";
import type { Clock } from "../../storage/clock.ts";
import type { Dispatch, MailParcel, Parcel } from "./outbox.ts";
import { composerOf, type Delivery, type PostingNeeds, postMail } from "./posting.ts";
import { callWebhook } from "./webhook.ts";

const GIVE_UP_MS = { letter: 30 * DAY_MS, webhook: 3 * DAY_MS };

export interface AttemptNeeds extends PostingNeeds {
  clock: Clock;
  instances: Instances;
  sender: Sender;
}

interface Undelivered {
  parcel: MailParcel;
  failure: { to: string[]; message: string };
}

export interface Attempt {
  /** A mail was offered to the server, and so counts towards its limits. */
  wasOffered: boolean;
  again?: Parcel;
  retryAtMs: number;
  undelivered: Undelivered[];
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
    ? callWebhook(needs.sender, parcel)
    : postMail(needs, delivery, parcel));
  const isGivenUp = failures > 10 && needs.clock.nowMs() - sinceMs > GIVE_UP_MS[kind];
  const problems = (posted ?? []).map((problem) => ({ ...problem, isFinal: problem.isFinal || isGivenUp }));
  for (const { isFinal, detail } of problems)
    logProblem(`${kind}-${isFinal ? "undelivered" : "delayed"}`, { scope: delivery.scope.id, instance }, detail);

  const passing = problems.filter(({ isFinal }) => !isFinal);
  const retryAtMs = Math.max(0, ...passing.map((problem) => problem.retryAtMs ?? 0));
  if (parcel.kind === "webhook")
    return { wasOffered: false, again: passing.length > 0 ? parcel : undefined, retryAtMs, undelivered: [] };
  const waiting = passing.flatMap(({ to = [] }) => to);
  return {
    wasOffered: posted !== undefined,
    again: passing.length > 0 ? { ...parcel, envelope: waiting.length > 0 ? waiting : parcel.envelope } : undefined,
    retryAtMs,
    undelivered: problems.flatMap(({ isFinal, to = [], detail }) =>
      isFinal ? { parcel, failure: { to, message: detail } } : [],
    ),
  };
}

export async function reportUndelivered(
  needs: AttemptNeeds,
  scope: Scope,
  { instance }: Dispatch,
  attempts: readonly Attempt[],
): Promise<void> {
  const undelivered = attempts.flatMap((each) => each.undelivered);
  if (instance && undelivered.length > 0)
    await unlessGone(
      needs.instances.update(scope, instance, (draft) => {
        for (const { failure } of undelivered) draft.record("email.failed", failure);
      }),
    );
  for (const { parcel, failure } of undelivered)
    if (parcel.kind === "composed") await composerOf(needs, parcel.topic)?.undelivered?.(scope, parcel.about, failure);
}
