import { logProblem } from "../../base/log.ts";
import { inTurn } from "../../base/promises.ts";
import { Refusal } from "../../base/refusal.ts";
import type { ScopeLedger } from "../../quota/ledger.ts";
import type { Standing } from "../../quota/tree.ts";
import { Stopping } from "../../sandbox/pool.ts";
import { Superseded } from "../../storage/codec.ts";
import { readStanding } from "../../storage/ledger/standing.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage } from "../../storage/store.ts";
import type { Committer, Saved } from "../commit/committer.ts";
import type { Instances } from "../commit/instances.ts";
import type { Snapshot } from "../commit/rows.ts";
import type { Feature } from "../feature/feature.ts";
import type { Answer } from "../instance/answers.ts";
import { abandonLostCalls, takeAnswer } from "../instance/answers.ts";
import { claimable, claimCalls, renewClaims, setLease } from "../instance/claims.ts";
import type { Draft } from "../instance/draft.ts";
import { extendTimeouts, settleHolds } from "../instance/holds.ts";
import { expireIfDue, suspendAsInternal } from "../instance/lifecycle.ts";
import { hasUpkeep, needsSlice } from "../instance/next-work.ts";
import { noteFailedEffect, removePerformed } from "../instance/outbox.ts";
import { isActive } from "../instance/record.ts";
import type { ScopeSource } from "../instance/scope.ts";
import { isDeleted, NoSuchScope } from "../instance/scope.ts";
import type { BacklogThrottle } from "./backlog-throttle.ts";
import type { Commands } from "./commands.ts";
import { Passes } from "./passes.ts";
import { cpuThrottledUntilMs } from "./scope-cpu.ts";
import type { Slices } from "./slices.ts";

/** What the caller of a step brings, and what it is prepared to do afterwards. */
export interface Intent {
  owner: string;
  answers: readonly Answer[];
  /** By the bookmark of a request, how much later its task's own timeout should be. */
  extensions?: ReadonlyMap<number, number>;
  /** The effects up to this id are done. */
  performedEffect?: number;
  /** By effect, what it has left for the commit that notes it as done. */
  followUps?: ReadonlyMap<number, (draft: Draft) => void>;
  /** The effect with this id threw. */
  failedEffect?: number;
  maySlice: boolean;
  /** The caller goes on with the instance after this commit, so it claims calls and holds the lease. */
  stays: boolean;
  /** It cannot wait longer than this, so it leaves calls with a longer timeout to others. */
  maxCallMs: number;
  /** Those of a caller that stays. */
  passes?: Passes;
}

/** Claims are renewed when this share of the work timeout is left. */
export const RENEW_AT_SHARE = 0.6;

/**
 * A call may first need an OpenAPI document, an OIDC discovery and a token. When these come from the cache, the step
 * runs another slice for each instead of committing in between.
 */
const MAX_FURTHER_SLICES = 3;

/** Whether the error is temporary: an outage, or this worker shutting down. Trying again later may work. */
export const isPassing = (error: unknown): error is Error => error instanceof Outage || error instanceof Stopping;

interface Needs extends Pick<Storage, "ledgers" | "trees" | "clock"> {
  instances: Instances;
  committer: Committer;
  slices: Slices;
  commands: Commands;
  throttle: Pick<BacklogThrottle, "beginStep">;
  scopes: ScopeSource;
  features: readonly Feature[];
  workTimeoutMs: number;
}

/** Makes one step of an instance: takes answers in, runs a slice, claims the next calls, and commits all that at once. */
export class Stepper {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async step(before: Snapshot | undefined, draft: Draft, intent: Intent): Promise<Saved> {
    const { instances, committer, scopes, workTimeoutMs } = this.#needs;
    const { instance, scope } = draft;
    const realMs = Date.now();
    if (intent.extensions) extendTimeouts(draft, intent.extensions);
    for (const answer of intent.answers) takeAnswer(draft, answer);
    if (intent.followUps?.size) for (const { id } of instance.outbox) intent.followUps.get(id)?.(draft);
    removePerformed(draft, intent.performedEffect ?? -1);
    if (intent.failedEffect !== undefined) noteFailedEffect(draft, intent.failedEffect);
    renewClaims(draft, intent.owner, realMs + workTimeoutMs * RENEW_AT_SHARE, realMs + workTimeoutMs);
    expireIfDue(draft);
    if (!isActive(instance)) abandonLostCalls(draft, realMs);
    const endStep = this.#needs.throttle.beginStep(scope.id);
    try {
      return await this.#advance(before, draft.copy(), intent);
    } catch (error) {
      if (isPassing(error) || error instanceof Refusal) throw error;
      if (error instanceof Superseded) {
        const current = await instances.load(scope.id, instance.id);
        if (current?.etag !== before?.etag) return { kind: "conflict", current };
      }
      if (await isDeleted(scopes, scope.id)) throw new NoSuchScope(scope.id);
      if (!isActive(instance)) throw error;
      logProblem("instance-failed", { scope: scope.id, instance: instance.id }, error);
      suspendAsInternal(draft, "Running the instance failed unexpectedly.");
      return committer.save(before, draft);
    } finally {
      endStep();
    }
  }

  async #advance(before: Snapshot | undefined, draft: Draft, intent: Intent): Promise<Saved> {
    const { committer, commands, scopes, clock, features, workTimeoutMs } = this.#needs;
    const { instance } = draft;
    const { owner, stays } = intent;
    if (instance.suspension) await commands.autoResumeIfDue(draft);
    const { lease } = instance;
    if (lease && lease.owner !== owner && lease.untilRealMs > Date.now()) return committer.save(before, draft);

    const hasSliced = await this.#interpret(draft, intent);
    const untilRealMs = Date.now() + workTimeoutMs;
    const needsMore = needsSlice(instance, features, draft.nowMs);
    // An input that is still to be applied, such as a timeout, may cancel the calls that look open now.
    const mayClaim = stays && instance.inbox.length === 0 && (hasSliced || !needsMore);
    const admitted = await this.#admit(draft, intent, mayClaim);
    const claimant = { owner, untilRealMs, admitted, answered: intent.answers.map(({ claim }) => claim) };
    for (let ledger: Standing | undefined; ; ) {
      const plan = draft.copy(clock.nowMs());
      if ((await this.#spend(plan, ledger)) && claimCalls(plan, claimant, ledger)) {
        const goesOn =
          (hasSliced && needsSlice(plan.instance, features, plan.nowMs)) ||
          hasUpkeep(plan.instance, features, plan.nowMs);
        setLease(plan, stays && goesOn ? { owner, untilRealMs } : undefined);
        const result = await committer.save(before, plan);
        if (result.kind !== "over-quota") return result;
      }
      await draft.refreshScope(scopes);
      ledger = await readStanding(this.#needs, draft.scope);
    }
  }

  /** False if a feature needs more than seems to remain. */
  async #spend(plan: Draft, ledger?: ScopeLedger): Promise<boolean> {
    for (const feature of this.#needs.features) if (feature.spend && !(await feature.spend(plan, ledger))) return false;
    return true;
  }

  /** Gives the requests to claim. Features are asked even if there can be none, so that they can hold some early. */
  #admit(draft: Draft, { maxCallMs, passes = new Passes(this.#needs, draft.scope.id) }: Intent, mayClaim: boolean) {
    const wanted = (mayClaim ? claimable(draft.instance, draft.nowMs, Date.now()) : []).filter(
      ({ need }) => need.kind === "request" && need.request.timeoutMs <= maxCallMs,
    );
    return passes.admit(draft, wanted);
  }

  /** Gives whether it ran a slice. It runs none while the scope has used up its CPU for the minute. */
  async #interpret(draft: Draft, { maySlice, stays }: Intent): Promise<boolean> {
    const { slices, ledgers, clock, features } = this.#needs;
    await this.#supplyInputs(draft, stays);
    if (!maySlice || !needsSlice(draft.instance, features, draft.nowMs)) return false;
    if (cpuThrottledUntilMs(await ledgers.read(draft.scope.id), draft.scope, clock.nowMs())) return false;
    await slices.run(draft);
    for (
      let more = MAX_FURTHER_SLICES;
      isActive(draft.instance) && (await this.#supplyInputs(draft, stays)) && more > 0;
      more--
    )
      await slices.run(draft);
    return true;
  }

  /** Gives whether any feature added an input. */
  async #supplyInputs(draft: Draft, willCall: boolean): Promise<boolean> {
    const { length } = draft.instance.inbox;
    await inTurn(this.#needs.features, (feature) => feature.supplyInputs?.(draft, { willCall }));
    settleHolds(draft);
    return draft.instance.inbox.length > length;
  }
}
