import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { fromJson, type Json, toJson } from "../../base/json.ts";
import { KeyedLock } from "../../base/promises.ts";
import { Refusal } from "../../base/refusal.ts";
import { DAY_MS, MINUTE_MS } from "../../quota/window.ts";
import { assemble, partsOf } from "../../sandbox/pieces.ts";
import type { Kept } from "../../sandbox/protocol.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { RowType } from "../../storage/rows.ts";
import { rowKey } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage, type ScopeId } from "../../storage/store.ts";
import { Draft } from "../instance/draft.ts";
import { nextDraft } from "../instance/holds.ts";
import type { Instance, Tombstone } from "../instance/record.ts";
import type { Scope } from "../instance/scope.ts";
import type { Committer, Saved } from "./committer.ts";
import { instanceKey } from "./committer.ts";
import { readLargeValue } from "./large-values.ts";
import type { Snapshot } from "./rows.ts";
import { INSTANCE_PREFIX, subjectRow } from "./rows.ts";

export function requireInstance(snapshot: Snapshot | undefined, id: string): Instance {
  if (snapshot === undefined) throw new Refusal("not-found", `There is no instance "${id}".`);
  if (snapshot.value.status === "gone")
    throw new Refusal("gone", `The instance "${id}" ended and has been cleaned up.`);
  return snapshot.value;
}

/** For work that has nothing left to do if the instance has been cleaned up. */
export async function unlessGone<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal && (error.code === "gone" || error.code === "not-found")) return undefined;
    throw error;
  }
}

export function subjectBusy({ workflow }: Instance): Refusal {
  return new Refusal("subject-busy", `A live instance of "${workflow.name}" is already about this subject.`);
}

/** One of the draft's other rows was not as expected. For example, a receipt that it was to create exists. */
export class Blocked extends Error {}

/** Without `instance` nothing has been changed, and the next attempt starts from `current`. */
interface Attempt {
  instance?: Instance;
  current: Snapshot | undefined;
}

interface Needs extends Pick<Storage, "rows" | "codec" | "clock" | "dueRows"> {
  instanceRow: RowType<Instance | Tombstone>;
  committer: Committer;
}

/** Reads instances, and changes them without running them. */
export class Instances {
  readonly #needs: Needs;
  readonly #lock = new KeyedLock();
  readonly #reported = new LRUCache<string, true>({ ...atMost(1000), ttl: MINUTE_MS });

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  load(scope: ScopeId, id: string): Promise<Snapshot | undefined> {
    return this.#needs.rows.read(scope, this.#needs.instanceRow, id);
  }

  loadShared(scope: ScopeId, id: string): Promise<Snapshot | undefined> {
    return this.#needs.rows.readShared(scope, this.#needs.instanceRow, id);
  }

  /** Refuses if there is no such instance. */
  async get(scope: ScopeId, id: string): Promise<Instance> {
    return requireInstance(await this.#loadOrReport(scope, id), id);
  }

  async unpack(instance: Instance, value: Kept | undefined): Promise<Json> {
    if (value === undefined) return null;
    if ("outline" in value) {
      const parts = partsOf(value);
      const read = await Promise.all(parts.map((part) => this.unpack(instance, part)));
      return assemble(value, (part) => read[parts.indexOf(part)] ?? null);
    }
    return fromJson("json" in value ? value.json : await readLargeValue(this.#needs.codec, instance, value.hash));
  }

  /** ETags keep commits right. This lock only saves one process from losing races against itself. */
  exclusively<T>(scope: ScopeId, id: string, work: () => Promise<T>): Promise<T> {
    return this.#lock.run(instanceKey(scope, id), work);
  }

  /** Applies `change` to the latest state until that lands. `commit` can do more than save, such as run a slice. */
  update(
    scope: Scope,
    id: string,
    change: (draft: Draft) => void | Promise<void>,
    commit?: (before: Snapshot | undefined, draft: Draft) => Promise<Saved>,
  ): Promise<Instance> {
    const attempt = async (before: Snapshot | undefined): Promise<Attempt> => {
      const stored = requireInstance(before, id);
      let draft = nextDraft(scope, stored, this.#needs.clock.nowMs());
      const begun = { ...draft.instance };
      await change(draft);
      // An excused wait is no reason to write. The next commit excuses it, and the instance keeps its place in line.
      if (commit === undefined && draft.equals(begun)) draft = new Draft(scope, stored, draft.nowMs);
      const result = await (commit ? commit(before, draft) : this.#needs.committer.save(before, draft));
      if (result.kind === "conflict") return { current: result.current };
      if (result.kind === "landed")
        return {
          instance: result.stored ? requireInstance(result.stored, id) : draft.instance,
          current: result.stored,
        };
      if (result.kind === "blocked" && result.key.startsWith(rowKey(subjectRow, ""))) throw subjectBusy(draft.instance);
      throw new Blocked(`The commit was ${toJson(result)}`);
    };
    return this.exclusively(scope.id, id, async () => {
      let last = await this.#attemptOnGuess(scope.id, id, attempt);
      while (last.instance === undefined) last = await attempt(last.current);
      return last.instance;
    });
  }

  /**
   * Saves the read where this worker wrote the instance last. A commit proves the guess by its ETag. A refusal, or a
   * change that writes nothing, proves nothing, so it stands only once a read has found the same ETag.
   */
  async #attemptOnGuess(scope: ScopeId, id: string, attempt: (before: Snapshot) => Promise<Attempt>): Promise<Attempt> {
    const { rows, instanceRow } = this.#needs;
    let guess: Snapshot | undefined;
    try {
      guess = await rows.guess(scope, instanceRow, id);
      const first = guess && (await attempt(guess));
      if (first && first.current !== guess) return first;
      const current = await this.#loadOrReport(scope, id);
      return first && current?.etag === guess?.etag ? first : { current };
    } catch (error) {
      if (error instanceof Outage) throw error;
      const current = await this.#loadOrReport(scope, id);
      if (guess && current?.etag === guess.etag) throw error;
      return { current };
    }
  }

  /** Keeps an instance with this id from being created in the next day. False if there is one already. */
  async barId(scope: ScopeId, id: string): Promise<boolean> {
    const { rows, clock, instanceRow } = this.#needs;
    const after: Tombstone = { status: "gone", isPurged: true, dueAtMs: clock.nowMs() + DAY_MS };
    const result = await rows.commitIfUnchanged(scope, { type: instanceRow, id, after });
    return result.kind !== "conflict" || result.current?.value.status === "gone";
  }

  /**
   * Loads the instance, and makes it due now if it is unreadable, so that a worker quarantines it. Otherwise that would
   * wait for its own due time, which may be months away.
   */
  async #loadOrReport(scope: ScopeId, id: string): Promise<Snapshot | undefined> {
    try {
      return await this.load(scope, id);
    } catch (error) {
      if (error instanceof Unreadable && !this.#reported.has(instanceKey(scope, id))) {
        this.#reported.set(instanceKey(scope, id), true);
        await this.#needs.dueRows.addExtra(scope, INSTANCE_PREFIX, id);
      }
      throw error;
    }
  }
}
