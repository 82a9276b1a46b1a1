import { Refusal } from "../../base/refusal.ts";
import { addDuration, isoTime } from "../../base/time.ts";
import { meteredOf } from "../../storage/meter.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { RowType } from "../../storage/rows.ts";
import { rowKey } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId, StoredRow } from "../../storage/store.ts";
import type { Feature } from "../feature/feature.ts";
import { Draft } from "../instance/draft.ts";
import { historyRow } from "../instance/history.ts";
import { suspendAsInternal } from "../instance/lifecycle.ts";
import type { Instance, Tombstone } from "../instance/record.ts";
import { isActive, isFinal } from "../instance/record.ts";
import type { Scope } from "../instance/scope.ts";
import { standInFor, takeOverFromStandIn } from "../instance/stand-in.ts";
import type { Summary } from "../instance/view.ts";
import type { Committer } from "./committer.ts";
import { idIn, markRow } from "./index/rows.ts";
import type { Instances } from "./instances.ts";
import { unlessGone } from "./instances.ts";
import { findInstance } from "./listing.ts";
import { subjectId, subjectQueueId, subjectQueueRow, subjectRow } from "./rows.ts";

interface Needs extends Pick<Storage, "rows" | "store" | "clock"> {
  instanceRow: RowType<Instance | Tombstone>;
  instances: Instances;
  committer: Committer;
  features: readonly Feature[];
}

/** Takes an instance that no worker can run out of circulation, and lets it back in when it is resumed. */
export class Quarantine {
  readonly #needs: Needs;
  /** A snapshot that was put aside, byte for byte. It sits among the history rows, so that the clean-up deletes it. */
  readonly #asideRow: RowType<Instance | Tombstone>;

  constructor(needs: Needs) {
    this.#needs = needs;
    const { schema, upgrade, split } = needs.instanceRow;
    this.#asideRow = { prefix: historyRow.prefix, schema, upgrade, split };
  }

  /** Suspends the instance as `internal` if it is due, even if its snapshot cannot be read. */
  async suspend(scope: Scope, id: string): Promise<void> {
    const { instances, store, instanceRow } = this.#needs;
    const row = await store.get(scope.id, rowKey(instanceRow, id));
    try {
      await instances.load(scope.id, id);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return row && this.#replaceUnreadable(scope, id, row);
    }
    await unlessGone(
      instances.update(scope, id, (draft) => {
        const { dueAtMs = Number.POSITIVE_INFINITY } = draft.instance;
        if (isActive(draft.instance) && dueAtMs <= draft.nowMs)
          suspendAsInternal(draft, "Every worker that took the instance up failed.");
      }),
    );
  }

  /** Turns the draft of a stand-in back into the real instance, or refuses if that still cannot be read. */
  async restore(draft: Draft): Promise<void> {
    const id = asideId(draft.instance.id);
    const before = await this.#needs.rows.read(draft.scope.id, this.#asideRow, id).catch((error: unknown) => {
      if (!(error instanceof Unreadable)) throw error;
    });
    if (!before || before.value.status === "gone")
      throw new Refusal("wrong-state", "The instance's stored state still cannot be read. Ask the operator.");
    takeOverFromStandIn(draft, before.value);
    draft.also.push({ type: this.#asideRow, id, before });
  }

  /**
   * Puts an unreadable snapshot aside, and stores a stand-in made from the instance's listing row. That row's key
   * includes the creation time, which is not known here, so the listing has to be searched.
   */
  async #replaceUnreadable(scope: Scope, id: string, row: StoredRow): Promise<void> {
    const { rows, store, clock, committer, instanceRow } = this.#needs;
    const nowMs = clock.nowMs();
    const { summary, group } = (await findInstance(rows, scope.id, {}, (each) => each.id === id)) ?? {};
    const gone: Tombstone = { status: "gone", isPurged: false, dueAtMs: nowMs };
    const value = summary ? await this.#standIn(scope.id, summary, group) : { ...gone, dueAtMs: 0 };
    const before = { id, value, etag: row.etag, commits: [], metered: meteredOf(row) };
    if (value.status === "gone" || isFinal(value)) {
      // A finished instance cannot be suspended. It stays as it is, in case it can be read again, until its retention ends.
      if (addDuration(Date.parse(summary?.endedAt ?? isoTime(0)), scope.limits.retention) <= nowMs)
        await rows.commitIfUnchanged(scope.id, { type: instanceRow, id, before, after: gone });
      return;
    }
    const { format, body, blob } = row;
    await store.transact(scope.id, [
      { kind: "put", row: { key: rowKey(this.#asideRow, asideId(id)), format, body, blob } },
    ]);
    const draft = new Draft(scope, value, nowMs);
    suspendAsInternal(draft, "The instance's stored state cannot be read, and has been put aside.");
    await committer.save(before, draft);
  }

  /** It takes over the instance's index rows, which nothing else would ever delete. */
  async #standIn(scope: ScopeId, summary: Summary, group?: string): Promise<Instance> {
    const { rows, features } = this.#needs;
    const indexed: Instance["indexed"] = {};
    const whileLive = summary.endedAt ? [] : features.flatMap(({ indexRows }) => indexRows ?? []);
    for (const { type, instanceOf } of [{ type: markRow, instanceOf: idIn }, ...whileLive])
      for await (const { id, value } of rows.walk(scope, type, { limit: 1000 }))
        if (instanceOf(id) === summary.id) indexed[rowKey(type, id)] = value;
    return standInFor(summary, { ...(await this.#holdOnSubject(scope, summary)), indexed, group });
  }

  async #holdOnSubject(scope: ScopeId, { id, workflow, subject, createdAt }: Summary) {
    const { rows } = this.#needs;
    if (subject === null) return {};
    const held = subjectId(workflow.name, subject);
    if ((await rows.read(scope, subjectRow, held))?.value === id) return { line: "holding" } as const;
    const queued = await rows.read(scope, subjectQueueRow, subjectQueueId(held, Date.parse(createdAt), id));
    return queued ? ({ line: "waiting" } as const) : { sharesSubject: true };
  }
}

/**
 * The id of a snapshot that is put aside. "!" sorts before the digits of the history pages, so `readHistory` skips it.
 */
const asideId = (instance: string) => `${instance}|!unreadable`;
