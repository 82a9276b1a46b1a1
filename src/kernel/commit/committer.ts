import { EventEmitter } from "node:events";
import { logProblem } from "../../base/log.ts";
import { inTurn } from "../../base/promises.ts";
import { measure } from "../../base/telemetry.ts";
import { allowedBy } from "../../quota/allowances.ts";
import type { Debit } from "../../storage/ledger/book.ts";
import type { Committed } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { Outage } from "../../storage/store.ts";
import type { Feature } from "../feature/feature.ts";
import type { Draft } from "../instance/draft.ts";
import { pageHistory } from "../instance/history.ts";
import { settleHolds } from "../instance/holds.ts";
import { moveIndexes } from "../instance/indexed.ts";
import { recordCancelledTasks } from "../instance/lifecycle.ts";
import { nextDue, settle, statusOf } from "../instance/next-work.ts";
import type { Instance, Tombstone } from "../instance/record.ts";
import type { Programs } from "./definitions.ts";
import { parentOf } from "./index/earlier.ts";
import { groupOf, marksOf } from "./index/rows.ts";
import { planBlobs } from "./large-values.ts";
import { type Snapshot, withoutOverflow } from "./rows.ts";
import type { WideState } from "./wide-state.ts";

export type Saved = Committed<Instance | Tombstone>;

export const instanceKey = (scope: ScopeId, id: string) => `${scope}/${id}`;

/** The due row that marks a take-over deadline is not moved while at least this share of the work timeout remains. */
const DEADLINE_KEPT_SHARE = 0.4;
/** A slice that is thrown away is not charged. The exception is a costly repeat, which would otherwise be free CPU. */
const FREE_REPEAT_CPU_MS = 10;

const isUnchanged = (before: Snapshot | undefined, draft: Draft) => before !== undefined && draft.equals(before.value);

/**
 * Whether the commit failed because the id or subject is taken, or the instance has had this event. A caller can cause
 * these failures as often as it likes, unlike a race between workers.
 */
const isRepeat = (before: Snapshot | undefined, { kind }: Saved) =>
  kind === "blocked" || (kind === "conflict" && !before);

const spendsAllowance = ({ spent }: Draft) => Object.keys(spent).length > 0;

function debitOf(draft: Draft): Debit | undefined {
  const { instance, scope, spent: amounts, cpuMs, refundedAtMs } = draft;
  if (cpuMs === 0 && refundedAtMs.length === 0 && !spendsAllowance(draft)) return undefined;
  const [limits, trees] = [allowedBy(scope.limits), scope.treeLimits];
  return { workflow: instance.workflow.name, limits, trees, amounts, cpuMs, refundedAtMs };
}

function measureCommit(before: Snapshot | undefined, { scope: { id: scope }, instance, milestones, spent }: Draft) {
  if (before === undefined) measure("weir.starts", 1, { scope });
  if (milestones.includes("suspended")) measure("weir.suspensions", 1, { scope, reason: instance.suspension?.reason });
  for (const [allowance, amount] of Object.entries(spent)) measure("weir.quota", amount, { scope, allowance });
}

interface Needs extends Pick<Storage, "rows" | "codec" | "clock" | "ledgers"> {
  instanceRow: RowType<Instance | Tombstone>;
  features: readonly Feature[];
  programs: Programs;
  wideState: WideState;
  workTimeoutMs: number;
}

/** Turns a draft into one transaction: the snapshot, its index rows, its features' rows and its debit. */
export class Committer {
  /** Emits each commit of this process under its `instanceKey`, with the new snapshot if that is known. */
  readonly commits = new EventEmitter<Record<string, [Snapshot | undefined]>>().setMaxListeners(0);
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** A draft that changes nothing writes nothing. */
  async save(before: Snapshot | undefined, draft: Draft): Promise<Saved> {
    const { rows, codec, ledgers, instanceRow, features } = this.#needs;
    const { instance, scope } = draft;
    if (draft.stopped) await this.#recordCancelledTasks(draft);
    settleHolds(draft);
    const earlier = before?.value.status === "gone" ? undefined : before?.value;
    await inTurn(features, (feature) => feature.onCommit?.(earlier, draft));
    if (earlier && (earlier.group === undefined || earlier.isStandIn))
      settle(draft, { parentId: await parentOf(rows, scope.id, instance) });
    moveIndexes(draft, [marksOf(instance), ...features.flatMap((feature) => feature.index?.(instance) ?? [])]);
    const isAttended = this.#settleStatusAndDueTime(before, draft);
    if (isUnchanged(before, draft)) return { kind: "landed", stored: before };

    settle(draft, { updatedAtMs: draft.nowMs, group: groupOf(instance) });
    pageHistory(draft);
    for (const { overflow } of features) overflow?.write(earlier, draft);
    this.#needs.wideState.write(draft, withoutOverflow(instance, features));
    const { added: blobs, unused } = await planBlobs(codec, draft);
    const change = { type: instanceRow, id: instance.id, before, after: instance };
    const options = { also: draft.also, blobs, debit: debitOf(draft), isAttended };
    const result = await rows.commitIfUnchanged(scope.id, change, options);
    if (result.kind === "landed") {
      measureCommit(before, draft);
      this.commits.emit(instanceKey(scope.id, instance.id), result.stored);
      await rows.discardBlobs(unused);
      if (spendsAllowance(draft)) await inTurn(features, (feature) => feature.afterDebit?.(draft));
    } else if (isRepeat(before, result) && draft.cpuMs > FREE_REPEAT_CPU_MS) {
      ledgers.noteCpu(scope.id, instance.workflow.name, draft.cpuMs);
    }
    return result;
  }

  async #recordCancelledTasks(draft: Draft): Promise<void> {
    const { scope, instance } = draft;
    try {
      recordCancelledTasks(draft, await this.#needs.programs.get(scope.id, instance.workflow.definition));
    } catch (error) {
      if (error instanceof Outage) throw error;
      // Stopping is how one gets rid of a broken instance, so it must work even if the definition or frames are damaged.
      logProblem("tasks-not-recorded", { scope: scope.id, instance: instance.id }, error);
    }
  }

  /**
   * Sets the status and the due time. Returns true if a driver is still at work on the instance, so that the due time
   * is only the deadline for a take-over and needs no queue message.
   */
  #settleStatusAndDueTime(before: Snapshot | undefined, draft: Draft): boolean {
    const { clock, features, workTimeoutMs } = this.#needs;
    const realMs = Date.now();
    const nowMs = clock.fromReal(realMs);
    settle(draft, { status: statusOf(draft.instance, features, nowMs) });
    const { atMs, isAttended } = nextDue(draft.instance, features, nowMs, realMs);
    const presentMs = before?.value.dueAtMs;
    // Moving the due row costs two writes, so it is kept in two cases. A take-over deadline that is a little early only
    // makes a worker look at the instance and move the deadline. An overdue instance that this commit does not change
    // keeps its place among the scope's due rows.
    const isStillGood =
      presentMs !== undefined &&
      atMs !== undefined &&
      presentMs <= atMs &&
      (isAttended
        ? presentMs > nowMs + workTimeoutMs * DEADLINE_KEPT_SHARE
        : atMs <= nowMs && isUnchanged(before, draft));
    settle(draft, { dueAtMs: isStillGood ? presentMs : atMs });
    return isAttended;
  }
}
