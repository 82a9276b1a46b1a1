// Works through one row of the outbox, and decides what is tried again and when.

import { logProblem } from "../../base/log.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Sender } from "../../outbound/http.ts";
import { DAY_MS, MINUTE_MS } from "../../quota/window.ts";
import type { Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { type Dispatch, dispatchRow, type MailParcel, type Parcel } from "./outbox.ts";
import { composerOf, type PostingNeeds, postMail } from "./posting.ts";
import { callWebhook } from "./webhook.ts";

const AT_ONCE = 10;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15 * MINUTE_MS;
const GIVE_UP_MS = { letter: 30 * DAY_MS, webhook: 3 * DAY_MS };

export interface OutboxNeeds extends Pick<Storage, "rows" | "clock">, PostingNeeds {
  instances: Instances;
  sender: Sender;
  workTimeoutMs: number;
}

interface Undelivered {
  parcel: MailParcel;
  failure: { to: string[]; message: string };
}

/** Tries one parcel. Gives what of it must be tried again, and who will never get it. */
async function attempt(needs: OutboxNeeds, scope: Scope, row: Dispatch, parcel: Parcel) {
  const { instance, sinceMs, failures, isLate = failures > 0 } = row;
  const kind = parcel.kind === "webhook" ? "webhook" : "letter";
  const posted =
    parcel.kind === "webhook"
      ? await callWebhook(needs.sender, parcel)
      : await postMail(needs, scope, parcel, { isLate });
  const isGivenUp = failures > 10 && needs.clock.nowMs() - sinceMs > GIVE_UP_MS[kind];
  const problems = posted.map((problem) => ({ ...problem, isFinal: problem.isFinal || isGivenUp }));
  for (const { isFinal, detail } of problems)
    logProblem(`${kind}-${isFinal ? "undelivered" : "delayed"}`, { scope: scope.id, instance }, detail);

  const passing = problems.filter(({ isFinal }) => !isFinal);
  if (parcel.kind === "webhook") return { again: passing.length > 0 ? [parcel] : [], undelivered: [] };
  const waiting = passing.flatMap(({ to = [] }) => to);
  return {
    again: passing.length > 0 ? [{ ...parcel, envelope: waiting.length > 0 ? waiting : parcel.envelope }] : [],
    undelivered: problems.flatMap(({ isFinal, to = [], detail }): Undelivered[] =>
      isFinal ? [{ parcel, failure: { to, message: detail } }] : [],
    ),
  };
}

async function report(needs: OutboxNeeds, scope: Scope, { instance }: Dispatch, undelivered: readonly Undelivered[]) {
  if (instance && undelivered.length > 0)
    await unlessGone(
      needs.instances.update(scope, instance, (draft) => {
        for (const { failure } of undelivered) draft.record("email.failed", failure);
      }),
    );
  for (const { parcel, failure } of undelivered)
    if (parcel.kind === "composed") await composerOf(needs, parcel.topic)?.undelivered?.(scope, parcel.about, failure);
}

/** Claims the row first, so that a parcel goes twice only if its worker is lost. */
export async function sendParcels(needs: OutboxNeeds, scope: Scope, before: Stored<Dispatch>): Promise<void> {
  const { rows, clock, workTimeoutMs } = needs;
  const { id } = before;
  const { parcels, instance, sinceMs, failures, claimedUntilRealMs = 0 } = before.value;
  // The row is due by the test clock, but a claim runs on real time. Then this only moves the due time.
  const isClaimed = claimedUntilRealMs > Date.now();
  const untilRealMs = isClaimed ? claimedUntilRealMs : Date.now() + Math.max(workTimeoutMs, 2 * MINUTE_MS);
  const claimed = { ...before.value, claimedUntilRealMs: untilRealMs, dueAtMs: clock.fromReal(untilRealMs) };
  const claim = await rows.commitIfUnchanged(
    scope.id,
    { type: dispatchRow, id, before, after: claimed },
    { isAttended: true },
  );
  if (isClaimed || claim.kind !== "landed") return;

  const results = await Promise.all(parcels.slice(0, AT_ONCE).map((each) => attempt(needs, scope, before.value, each)));
  const again = results.flatMap((each): Parcel[] => each.again);
  const left = [...parcels.slice(AT_ONCE), ...again];
  const pauseMs = again.length >= results.length ? Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) : 0;
  const next = {
    parcels: left,
    instance,
    sinceMs,
    failures: pauseMs > 0 ? failures + 1 : failures,
    isLate: before.value.isLate || again.length > 0,
    dueAtMs: clock.nowMs() + pauseMs,
  };
  try {
    await report(
      needs,
      scope,
      before.value,
      results.flatMap((each) => each.undelivered),
    );
  } finally {
    // Even if the history cannot be written, what was accepted must not go out again.
    await rows.update(scope.id, dispatchRow, id, (present) => (present && left.length > 0 ? next : undefined));
  }
}
