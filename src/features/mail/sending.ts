// Works through one row of the outbox, and decides when to go on with what is left.

import type { Scope } from "../../kernel/instance/scope.ts";
import { DAY_MS, MINUTE_MS } from "../../quota/window.ts";
import type { Stored } from "../../storage/rows.ts";
import { type Attempt, type AttemptNeeds, attempt } from "./attempt.ts";
import { type ClaimNeeds, claim } from "./claiming.ts";
import { type Dispatch, dispatchRow } from "./outbox.ts";
import { type Turn, takeTurn } from "./pace.ts";
import { type ReportNeeds, storeReports } from "./reporting.ts";
import { type WayNeeds, wayOf } from "./ways.ts";

const AT_ONCE = 10;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15 * MINUTE_MS;
const LONGEST_SPREAD_MS = 5 * MINUTE_MS;
/** A day longer than a mail is tried. */
const GIVE_UP_REPORTS_MS = 31 * DAY_MS;

export interface OutboxNeeds extends AttemptNeeds, ClaimNeeds, ReportNeeds, WayNeeds {}

/** Rows that wait for a turn come back at random, and less often as they age, so that a backlog does not ask at once. */
function nextTurnAtMs({ sinceMs }: Dispatch, { notBeforeMs = 0 }: Turn, nowMs: number): number {
  const spreadMs = Math.min(FIRST_PAUSE_MS + (nowMs - sinceMs) / 10, LONGEST_SPREAD_MS);
  return Math.max(notBeforeMs, nowMs) + Math.ceil(Math.random() * spreadMs);
}

function timesAfter(row: Dispatch, turn: Turn, attempts: readonly Attempt[], nowMs: number) {
  const { failures } = row;
  if (attempts.length === 0) return { failures, dueAtMs: nextTurnAtMs(row, turn, nowMs) };
  const retryAtMs = Math.max(...attempts.map((each) => each.retryAtMs));
  if (attempts.some(({ again }) => again === undefined)) return { failures, dueAtMs: Math.max(nowMs, retryAtMs) };
  const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return { failures: failures + 1, dueAtMs: Math.max(nowMs + pauseMs, retryAtMs) };
}

export async function sendParcels(needs: OutboxNeeds, scope: Scope, before: Stored<Dispatch>): Promise<void> {
  const { rows, clock } = needs;
  const { id, value: row } = before;
  const { parcels, instance, sinceMs, failures, isLate = failures > 0 } = row;
  const untilRealMs = await claim(needs, scope, before);
  if (untilRealMs === undefined) return;

  const way = wayOf(needs, scope);
  const first = parcels.slice(0, AT_ONCE);
  const mails = first.filter(({ kind }) => kind !== "webhook");
  const turn = await takeTurn(needs, way.pace, { wanted: mails.length, untilRealMs });
  const tried = first.filter((each) => !mails.slice(turn.mails).includes(each));
  const attempts = await Promise.all(tried.map((each) => attempt(needs, { scope, way, isLate }, row, each)));

  const again = attempts.flatMap((each) => each.again ?? []);
  await turn.end(attempts.filter(({ wasOffered }) => wasOffered).length);
  const reports = [...(row.unreported ?? []), ...attempts.flatMap((each) => each.reports)];
  const isReported = (await storeReports(needs, scope, row, reports)) || clock.nowMs() - sinceMs > GIVE_UP_REPORTS_MS;
  const next = {
    parcels: [...parcels.filter((each) => !tried.includes(each)), ...again],
    unreported: isReported ? undefined : reports,
    instance,
    sinceMs,
    isLate: isLate || again.length > 0 || turn.notBeforeMs !== undefined,
    ...timesAfter(row, turn, attempts, clock.nowMs()),
  };
  const isDone = next.parcels.length === 0 && isReported;
  await rows.update(scope.id, dispatchRow, id, (present) => (present && !isDone ? next : undefined));
}
