import { setTimeout as sleep } from "node:timers/promises";
import { READ_CACHE_MS, ReadCache } from "../base/read-cache.ts";
import type { ScopeSource } from "../kernel/instance/scope.ts";
import { NoSuchScope } from "../kernel/instance/scope.ts";
import type { Alongside, Change } from "../storage/rows.ts";
import type { Storage } from "../storage/storage.ts";
import type { ScopeId } from "../storage/store.ts";
import { Grantees } from "./grantees.ts";
import type { Grant, Holder } from "./grants.ts";
import { inForce, type LiveScope } from "./in-force.ts";
import type { LimitUpdate } from "./limit-changes.ts";
import { isOnOperatorPlan } from "./limits-in-force.ts";
import type { Placement } from "./placement.ts";
import { operatorPlansRow, type Plan } from "./plans.ts";
import type { ScopePurge } from "./scope-purge.ts";
import type { ScopeRecord, ScopeUpdate } from "./scope-record.ts";
import { isLive, lineageOf, scopeRow } from "./scope-record.ts";
import { ScopeWriter, type WriteOptions } from "./scope-writer.ts";

type RecordChange = (scope: ScopeRecord, also: Change[]) => ScopeRecord | Promise<ScopeRecord>;

/** `requireLive` trusts a read for this long, and a deletion waits as long before it is answered. */
export const LIVENESS_MS = 500;

interface Needs extends Pick<Storage, "rows" | "clock" | "wakeQueue"> {
  purge: ScopePurge;
  placement: Placement;
}

export class Scopes implements ScopeSource {
  readonly #needs: Needs;
  readonly #grantees: Grantees;
  readonly #writer: ScopeWriter;
  readonly #cache = new ReadCache<ScopeRecord>();
  /** Every step asks what is in force, which stays the same until one of the records is read again. */
  readonly #workedOut = new WeakMap<ScopeRecord, { sources: object[]; scope: LiveScope }>();
  readonly #operatorPlans = new ReadCache<Plan[]>();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#grantees = new Grantees(needs.rows);
    this.#writer = new ScopeWriter({ ...needs, grantees: this.#grantees });
  }

  get(id: ScopeId): Promise<LiveScope | undefined> {
    return this.#inForce(id, READ_CACHE_MS, READ_CACHE_MS);
  }

  getFresh(id: ScopeId): Promise<LiveScope | undefined> {
    return this.#inForce(id, 0, 0);
  }

  /** Refuses, on every worker, from the moment that the scope's deletion has been answered. */
  async requireLive(id: ScopeId): Promise<LiveScope> {
    const scope = await this.#inForce(id, LIVENESS_MS, READ_CACHE_MS);
    if (scope === undefined) throw new NoSuchScope(id);
    return scope;
  }

  /** A scope and its descendants, or all scopes, in order of id. */
  async list(root: ScopeId | undefined, limit: number, afterId?: string): Promise<LiveScope[]> {
    const own = root !== undefined && afterId === undefined ? await this.#read(root) : undefined;
    const found = new Map(own ? [[own.id, own]] : []);
    const page = { under: root ? `${root}.` : "", afterId, limit: 200 };
    for await (const { value: scope } of this.#needs.rows.walk("$directory", scopeRow, page)) {
      if (found.size === limit) break;
      if (isLive(scope)) found.set(scope.id, scope);
    }
    const unread = new Set([...found.keys()].flatMap(lineageOf).filter((id) => !found.has(id)));
    const earlier = (await Promise.all([...unread].map((id) => this.#read(id)))).filter(isLive);
    const known = new Map([...found, ...earlier.map((each) => [each.id, each] as const)]);
    const operatorPlans = await this.#operatorPlansFor([...known.values()], 0);
    return [...found.values()].map((each) => {
      const ancestors = lineageOf(each.id).flatMap((id) => (id === each.id ? [] : (known.get(id) ?? [])));
      return inForce(each, { ancestors, operatorPlans });
    });
  }

  /** In order of id, the scopes that may grant the token a role. Their own records say whether they do. */
  mayGrant(holder: Holder): Promise<ScopeId[]> {
    return this.#grantees.scopesOf(holder);
  }

  /** Creates the scope if it does not exist. */
  async put(id: ScopeId, update: ScopeUpdate & LimitUpdate, options: WriteOptions = {}) {
    const written = await this.#writer.put(id, update, options);
    this.#cache.forget(id);
    if (update.plan) this.#operatorPlans.forget("");
    return written;
  }

  /** Changes a scope that exists. If `change` returns what it was given, nothing is written. */
  async update(id: ScopeId, change: RecordChange, alongside?: Alongside) {
    const changeIfLive = (present: ScopeRecord | undefined, also: Change[]) =>
      isLive(present) ? change(present, also) : present;
    const { before, after } = await this.#needs.rows.update("$directory", scopeRow, id, changeIfLive, alongside);
    this.#cache.forget(id);
    return isLive(before) && isLive(after) ? { before, after } : undefined;
  }

  /** Gives the grants as they are afterwards. */
  async changeGrants(id: ScopeId, change: (grants: Grant[]) => Grant[], alongside?: Alongside): Promise<Grant[]> {
    const changeRecord: RecordChange = async (scope, also) => {
      const grants = change(scope.grants);
      also.push(...(await this.#grantees.changesFor(id, scope.grants, grants)));
      return grants === scope.grants ? scope : { ...scope, grants };
    };
    return (await this.update(id, changeRecord, alongside))?.after.grants ?? [];
  }

  /** Without an owner, the operator's. */
  async plansOf(owner?: ScopeId): Promise<Plan[]> {
    if (owner) return (await this.#read(owner))?.plans ?? [];
    return (await this.#needs.rows.readShared("$directory", operatorPlansRow, ""))?.value ?? [];
  }

  async changePlans(owner: ScopeId | undefined, change: (plans: Plan[]) => Plan[] | Promise<Plan[]>, audit: Alongside) {
    if (owner) await this.update(owner, async (scope) => ({ ...scope, plans: await change(scope.plans ?? []) }), audit);
    else {
      await this.#needs.rows.update("$directory", operatorPlansRow, "", (plans = []) => change(plans));
      this.#operatorPlans.forget("");
    }
  }

  /** Descendants go first, so that a deletion that is cut short can be asked for again. */
  async delete(root: ScopeId, { alongside, check }: WriteOptions = {}): Promise<void> {
    const tree = () => this.list(root, Number.POSITIVE_INFINITY);
    const found = await tree();
    check?.(found.find(({ id }) => id === root));
    // Once a descendant is gone, it is too late to refuse.
    const ofRoot = { alongside, check: found.length === 1 ? check : undefined };
    for (const { id } of found.reverse()) await this.#markDeleted(id, id === root ? ofRoot : {});
    // A child may have been made meanwhile.
    for (const { id } of (await tree()).reverse()) await this.#markDeleted(id, {});
    await sleep(LIVENESS_MS);
  }

  /** Goes on with the purge of a deleted scope, and gives when to go on again. */
  async purge(id: ScopeId): Promise<number | undefined> {
    const { rows, purge } = this.#needs;
    const deletedAtMs = (await rows.read("$directory", scopeRow, id))?.value.deletedAtMs;
    return deletedAtMs === undefined ? undefined : purge.advance(id, deletedAtMs);
  }

  async #inForce(id: ScopeId, ownAgeMs: number, ancestorsAgeMs: number): Promise<LiveScope | undefined> {
    const cached = (each: ScopeId) =>
      this.#cache.get(each, () => this.#read(each), each === id ? ownAgeMs : ancestorsAgeMs);
    const lineage = await Promise.all(lineageOf(id).map(cached));
    const own = lineage.pop();
    if (own === undefined) return undefined;
    const ancestors = lineage.filter(isLive);
    const operatorPlans = await this.#operatorPlansFor([...ancestors, own], ancestorsAgeMs);
    const sources = [...ancestors, ...operatorPlans];
    const known = this.#workedOut.get(own);
    if (known?.sources.length === sources.length && known.sources.every((each, at) => each === sources[at]))
      return known.scope;
    const scope = inForce(own, { ancestors, operatorPlans });
    this.#workedOut.set(own, { sources, scope });
    return scope;
  }

  /** Reads the operator's plans only if one of these scopes uses one. */
  async #operatorPlansFor(scopes: readonly ScopeRecord[], maxAgeMs: number): Promise<Plan[]> {
    return (scopes.some(isOnOperatorPlan) && (await this.#operatorPlans.get("", () => this.plansOf(), maxAgeMs))) || [];
  }

  async #read(id: ScopeId): Promise<ScopeRecord | undefined> {
    const scope = (await this.#needs.rows.readShared("$directory", scopeRow, id))?.value;
    return isLive(scope) ? scope : undefined;
  }

  async #markDeleted(id: ScopeId, options: WriteOptions): Promise<void> {
    const { clock, wakeQueue, purge } = this.#needs;
    await purge.schedule(id);
    const before = await this.#writer.markDeleted(id, options);
    this.#cache.forget(id);
    await wakeQueue.wake(id, clock.nowMs() + READ_CACHE_MS);
    if (before) await this.#grantees.forget(before);
  }
}
