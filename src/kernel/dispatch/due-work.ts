import { logProblem } from "../../base/log.ts";
import { measure } from "../../base/telemetry.ts";
import { HOUR_MS, MINUTE_MS } from "../../quota/window.ts";
import { Stopping } from "../../sandbox/pool.ts";
import type { Due } from "../../storage/due-rows.ts";
import { EXTRA_AT_MS } from "../../storage/due-rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { dueOf } from "../../storage/writes.ts";
import { isPassing } from "../execute/stepper.ts";
import type { DueHandler, DueWorker } from "../feature/handlers.ts";
import type { Scope, ScopeSource } from "../instance/scope.ts";
import { isDeleted, NoSuchScope } from "../instance/scope.ts";
import type { Pace } from "./pace.ts";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = HOUR_MS;
/** Lower than the longest pause for a bug, so that work resumes soon after an outage ends. */
const LONGEST_OUTAGE_PAUSE_MS = MINUTE_MS;
const MAX_BUGS = 5;
/** The pauses after so many failures add up to three minutes. Until then a row is not reported for busy storage. */
const QUIET_FAILURES = 8;

interface Needs extends Pick<Storage, "rows" | "dueRows" | "wakeQueue" | "clock"> {
  scopes: ScopeSource;
  /** By the prefix of the row type. */
  handlerOf(kind: string): DueHandler | undefined;
}

/** How a worker has come by a due row. */
interface Taking {
  /**
   * A worker has taken this due row before. It may then be a leftover, so after the work it is deleted unless the row
   * that it points to is still due at that time.
   */
  wasTaken: boolean;
  pace: Pick<Pace, "bears">;
  takeSlot: DueWorker["takeSlot"];
  /** Is given work that outlasts the handler. It never fails. */
  outlast(work: Promise<unknown>): void;
}

/** Works on one due row. One that fails is moved to a later time, where it is in nobody's way. */
export class DueWork {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Never throws. */
  async run(scope: Scope, due: Due, { wasTaken, pace, takeSlot, outlast }: Taking): Promise<void> {
    const { clock, wakeQueue, handlerOf } = this.#needs;
    const isExtra = (due.postponed?.originalAtMs ?? due.atMs) === EXTRA_AT_MS;
    if (!isExtra) measure("weir.wakeup_lag", clock.nowMs() - due.atMs, { kind: due.kind });
    const handler = handlerOf(due.kind);
    const sinceMs = performance.now();
    const report = (error: unknown) => {
      const isOnlyBusy = pace.bears(error, sinceMs) && (due.postponed?.failures ?? 0) < QUIET_FAILURES;
      if (!isOnlyBusy) logFailure(scope.id, due, error);
    };
    const seeThrough = (work: Promise<unknown>) =>
      outlast(
        work.catch((error: unknown) => error instanceof Stopping || error instanceof NoSuchScope || report(error)),
      );
    try {
      if (handler === undefined) throw new Error(`A row of the unknown kind "${due.kind}" is due`);
      await handler.run(scope, due.id, { takeSlot, seeThrough });
      if (wasTaken || isExtra || due.postponed) await this.#removeIfUnwanted(scope.id, due, handler);
    } catch (error) {
      await this.#backOff(scope, due, error, { isExtra, report }).catch(async (further: unknown) => {
        report(further);
        await wakeQueue.wake(scope.id, clock.nowMs() + 2 * FIRST_PAUSE_MS);
      });
    }
  }

  /**
   * A commit deletes only the due row that the previous commit wrote. It does not know of one that was postponed or
   * added by `addExtra`, so those are deleted here once they are no longer needed.
   */
  async #removeIfUnwanted(scope: ScopeId, due: Due, { type }: DueHandler): Promise<void> {
    const { rows, dueRows } = this.#needs;
    const wantedMs = dueOf(type, (await rows.read(scope, type, due.id))?.value);
    if (wantedMs === undefined || (wantedMs !== due.atMs && wantedMs !== due.postponed?.originalAtMs))
      await dueRows.remove(scope, due);
  }

  async #backOff(
    scope: Scope,
    due: Due,
    error: unknown,
    { isExtra, report }: { isExtra: boolean; report(error: unknown): void },
  ) {
    const { dueRows, clock, scopes, handlerOf } = this.#needs;
    if (error instanceof Stopping) return;
    if (!isPassing(error) && (await isDeleted(scopes, scope.id))) return;
    report(error);
    const { originalAtMs = due.atMs, failures = 0, bugs: earlierBugs = 0 } = due.postponed ?? {};
    const bugs = earlierBugs + (isPassing(error) ? 0 : 1);
    const givesUp = bugs >= MAX_BUGS && !isPassing(error);
    const pauseMs = isPassing(error)
      ? Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_OUTAGE_PAUSE_MS)
      : Math.min(FIRST_PAUSE_MS * 2 ** earlierBugs, LONGEST_PAUSE_MS);
    // The row is moved first, so that it backs off even if giving up fails too.
    if (givesUp && isExtra) await dueRows.remove(scope.id, due);
    else await dueRows.postpone(scope.id, due, clock.nowMs() + pauseMs, { originalAtMs, failures: failures + 1, bugs });
    if (givesUp) await handlerOf(due.kind)?.giveUp?.(scope, due.id);
  }
}

function logFailure(scope: ScopeId, { kind, id }: Due, error: unknown): void {
  const fields = { scope, row: `${kind}|${id}` };
  if (isPassing(error)) logProblem("work-delayed", fields, error.message);
  else logProblem("work-failed", fields, error);
}
