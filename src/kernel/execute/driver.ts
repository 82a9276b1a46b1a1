import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { toJson } from "../../base/json.ts";
import { logProblem } from "../../base/log.ts";
import { earliest } from "../../base/time.ts";
import { Wakeup } from "../../base/wakeup.ts";
import type { ScopeId } from "../../storage/store.ts";
import { Busy, Outage } from "../../storage/store.ts";
import type { CleanUp } from "../commit/clean-up.ts";
import type { Committer, Saved } from "../commit/committer.ts";
import { instanceKey } from "../commit/committer.ts";
import type { Instances } from "../commit/instances.ts";
import type { Snapshot } from "../commit/rows.ts";
import type { Feature } from "../feature/feature.ts";
import { claimable } from "../instance/claims.ts";
import type { Draft } from "../instance/draft.ts";
import { nextDraft } from "../instance/holds.ts";
import { gatheringMs } from "../instance/inputs.ts";
import { nextTimerMs } from "../instance/next-work.ts";
import type { Instance } from "../instance/record.ts";
import { isActive } from "../instance/record.ts";
import type { ScopeSource } from "../instance/scope.ts";
import type { BacklogThrottle } from "./backlog-throttle.ts";
import type { CallNeeds } from "./calls.ts";
import { Calls } from "./calls.ts";
import { EffectRunner } from "./effects.ts";
import { Passes } from "./passes.ts";
import type { Intent, Stepper } from "./stepper.ts";
import { RENEW_AT_SHARE } from "./stepper.ts";

/** After this long a driver leaves once no call is in flight, and the instance queues behind the scope's other work. */
const QUANTUM_MS = 5000;
/**
 * The same limit for a driver that always has a call in flight. It then claims no more, so that its invocation ends.
 */
const LONGEST_STAY_MS = 5 * 60_000;
/** Azure cuts an HTTP answer off at 230 seconds. */
const LONGEST_CALL_IN_A_REQUEST_MS = 120_000;
const LONGEST_OUTAGE_PAUSE_MS = 2000;
/** Busy storage is reported only once the pauses after so many tries have added up to about half a minute. */
const QUIET_TRIES = 18;
const CALLS_GRACE_ON_STOP_MS = 1500;

/** Why the driver is there: for an API request whose caller waits `stayMs`, or because the instance was due. */
export type Visit = { kind: "request"; stayMs: number } | { kind: "due" };

export interface DriverNeeds extends Omit<CallNeeds, "passes"> {
  stepper: Stepper;
  instances: Instances;
  committer: Pick<Committer, "commits">;
  cleanUp: CleanUp;
  scopes: ScopeSource;
  throttle: BacklogThrottle;
  features: readonly Feature[];
  workTimeoutMs: number;
  stopping: AbortSignal;
}

/**
 * Drives one instance in this process. It makes a step, sends the calls that the step claimed, performs its effects,
 * and makes the next step when there is a reason to. It ends once it has no call in flight and holds no lease.
 */
export class Driver {
  readonly #needs: DriverNeeds;
  readonly #scope: ScopeId;
  readonly #id: string;
  readonly #visit: Visit;
  readonly #owner = randomUUID().slice(0, 13);
  readonly #sinceRealMs = Date.now();
  readonly #wakeup = new Wakeup();
  readonly #passes: Passes;
  readonly #calls: Calls;
  readonly #effects: EffectRunner;
  /** The last snapshot seen. A stale one costs a conflict, nothing more. */
  #known?: Snapshot;
  #mustReload = false;
  #wasPoked = false;

  constructor(needs: DriverNeeds, scope: ScopeId, id: string, visit: Visit) {
    this.#needs = needs;
    this.#scope = scope;
    this.#id = id;
    this.#visit = visit;
    this.#passes = new Passes(needs, scope);
    const callNeeds = { passes: this.#passes, ...needs };
    this.#calls = new Calls(callNeeds, scope, this.#owner, () => this.#wakeup.wake());
    this.#effects = new EffectRunner(needs.features, needs.scopes);
  }

  /** The dispatcher found the instance due, and leaves it to this driver. Another worker may have changed it. */
  poke(): void {
    this.#wasPoked = true;
    this.#mustReload = true;
    this.#wakeup.wake();
  }

  get leavesPokeUnanswered(): boolean {
    return this.#wasPoked && (this.#mustReload || (this.#known?.value.dueAtMs ?? 0) <= this.#needs.clock.nowMs());
  }

  run(): Promise<void> {
    return this.#attending(() => this.#takeUp());
  }

  /** Creates the instance with its first step. `onSaved` hears of that step before the driver goes on. */
  start(created: Draft, onSaved?: (result: Saved) => void): Promise<Saved> {
    const { instances, stepper } = this.#needs;
    return this.#attending(async () => {
      const result = await instances
        .exclusively(this.#scope, this.#id, () => stepper.step(undefined, created, this.#intent()))
        .catch(async (error: unknown) => {
          // The commit may have landed all the same, and its claims would keep other workers off for minutes.
          if (error instanceof Outage && this.#visit.kind === "due") await this.#takeUp();
          throw error;
        });
      onSaved?.(result);
      if (result.kind !== "landed") return result;
      await this.#followCommit(result.stored);
      await this.#goOn();
      return { kind: "landed", stored: this.#known };
    });
  }

  get #instance(): Instance | undefined {
    return this.#known?.value.status === "gone" ? undefined : this.#known?.value;
  }

  /** While the work runs, the driver hears of this process's other commits to the instance, and of a wind-down. */
  async #attending<T>(work: () => Promise<T>): Promise<T> {
    const {
      committer: { commits },
      stopping,
    } = this.#needs;
    const key = instanceKey(this.#scope, this.#id);
    const onCommit = (snapshot: Snapshot | undefined) => {
      this.#known = snapshot;
      this.#wakeup.wake();
    };
    let grace: NodeJS.Timeout | undefined;
    const onStop = () => {
      grace = setTimeout(() => this.#calls.abandon(), CALLS_GRACE_ON_STOP_MS);
    };
    commits.on(key, onCommit);
    stopping.addEventListener("abort", onStop);
    try {
      return await work();
    } finally {
      clearTimeout(grace);
      stopping.removeEventListener("abort", onStop);
      commits.off(key, onCommit);
      this.#calls.follow(undefined);
      await this.#passes.close();
    }
  }

  async #takeUp(): Promise<void> {
    await this.#stepThroughOutages();
    await this.#goOn();
  }

  async #goOn(): Promise<void> {
    const { clock } = this.#needs;
    for (let hasProgressed = true; ; ) {
      const [instance, etag] = [this.#instance, this.#known?.etag];
      const mustStepNow = instance?.lease?.owner === this.#owner || this.#mustReload;
      if (this.#calls.count === 0 && !mustStepNow) return;
      // If the last step changed nothing, these calls cannot be claimed just now, and stepping again would spin.
      const mayClaimMore =
        hasProgressed && instance && this.#stays() && claimable(instance, clock.nowMs(), Date.now()).length > 0;
      if (!mustStepNow && !mayClaimMore) {
        await this.#awaitReason();
        if (this.#calls.answers.length > 0) await this.#gatherAnswers();
      }
      await this.#stepThroughOutages();
      hasProgressed = this.#known?.etag !== etag;
    }
  }

  /** Sleeps until there is an answer, a timer, a claim to renew, or someone else's commit to the instance. */
  async #awaitReason(): Promise<void> {
    const { clock, workTimeoutMs } = this.#needs;
    for (let seen = this.#known; this.#calls.answers.length === 0 && !this.#mustReload && this.#known === seen; ) {
      const instance = this.#instance;
      if (instance === undefined) return;
      const own = instance.claims.filter(({ owner }) => owner === this.#owner).map(({ untilRealMs }) => untilRealMs);
      const renewInMs = (earliest(own) ?? 0) - workTimeoutMs * RENEW_AT_SHARE - Date.now();
      // A timer in the past is held up by something else, such as the scope's CPU limit. It is not waited for here,
      // since the dispatcher calls `poke` when it finds the instance due.
      const timerInMs = ((isActive(instance) ? nextTimerMs(instance) : undefined) ?? 0) - clock.nowMs();
      const waitMs = timerInMs > 0 ? Math.min(renewInMs, timerInMs) : renewInMs;
      const untilRealMs = Date.now() + waitMs;
      await this.#wakeup.next(waitMs + 1);
      if (Date.now() >= untilRealMs) return;
    }
  }

  /** Gives the other calls of a wide instance a moment to be answered too. */
  async #gatherAnswers(): Promise<void> {
    const untilRealMs = Date.now() + (this.#instance ? gatheringMs(this.#instance) : 0);
    while (Date.now() < untilRealMs && this.#calls.openCount > 0) await this.#wakeup.next(untilRealMs - Date.now());
  }

  #stays(): boolean {
    const stayedMs = Date.now() - this.#sinceRealMs;
    if (this.#needs.stopping.aborted) return false;
    if (this.#visit.kind === "request") return stayedMs < Math.min(this.#visit.stayMs, QUANTUM_MS);
    return stayedMs < (this.#calls.openCount > 0 ? LONGEST_STAY_MS : QUANTUM_MS);
  }

  #intent(): Intent {
    return {
      owner: this.#owner,
      answers: this.#calls.answers,
      extensions: this.#calls.offerExtensions(),
      performedEffect: this.#effects.performedEffect,
      followUps: this.#effects.followUps,
      failedEffect: this.#effects.failedEffect,
      maySlice: !this.#needs.stopping.aborted,
      stays: this.#stays(),
      passes: this.#passes,
      maxCallMs: this.#visit.kind === "request" ? LONGEST_CALL_IN_A_REQUEST_MS : Number.POSITIVE_INFINITY,
    };
  }

  /** This runs outside the instance's lock, since an effect may change the instance. The lease keeps other drivers off. */
  async #performEffects(): Promise<void> {
    const { scopes, clock } = this.#needs;
    const instance = this.#instance;
    const scope = instance?.lease?.owner === this.#owner ? await scopes.get(this.#scope) : undefined;
    if (instance && scope) await this.#effects.run(scope, instance, clock.nowMs());
  }

  /** With a call in flight or an answer in hand it waits for storage, since giving up would repeat that call. */
  async #stepThroughOutages(): Promise<void> {
    const { instances, workTimeoutMs, stopping, throttle } = this.#needs;
    const stepAlone = () => instances.exclusively(this.#scope, this.#id, () => this.#stepUntilLanded());
    const giveUpAtRealMs = Date.now() + Math.max(workTimeoutMs, 60_000);
    for (let failures = 0; ; failures++) {
      try {
        await this.#performEffects();
        return await (this.#visit.kind === "due" ? throttle.giveWay(this.#scope, stepAlone) : stepAlone());
      } catch (error) {
        const mayRetry = this.#calls.count > 0 || failures < 2;
        if (!(error instanceof Outage) || !mayRetry || stopping.aborted || Date.now() > giveUpAtRealMs) throw error;
        if (failures === (error instanceof Busy ? QUIET_TRIES : 0))
          logProblem("step-delayed", { scope: this.#scope, instance: this.#id }, error.message);
        this.#mustReload = true;
        await sleep(Math.min(50 * 2 ** failures, LONGEST_OUTAGE_PAUSE_MS));
      }
    }
  }

  async #stepUntilLanded(): Promise<void> {
    const { instances, stepper, cleanUp, scopes, clock } = this.#needs;
    await clock.sync();
    for (;;) {
      if (this.#mustReload || this.#known === undefined) {
        this.#mustReload = false;
        this.#known = await instances.load(this.#scope, this.#id);
      }
      const scope = await scopes.get(this.#scope);
      const [before, instance] = [this.#known, this.#instance];
      const isOver = before !== undefined && cleanUp.isDue(before);
      if (scope === undefined || instance === undefined || isOver) {
        this.#known = undefined;
        this.#calls.follow(undefined);
        if (scope && isOver) await cleanUp.run(this.#scope, before);
        return;
      }
      const result = await stepper.step(before, nextDraft(scope, instance, clock.nowMs()), this.#intent());
      if (result.kind === "landed") return this.#followCommit(result.stored);
      if (result.kind !== "conflict") throw new Error(`The commit was ${toJson(result)}`);
      this.#known = result.current;
    }
  }

  async #followCommit(stored: Snapshot | undefined): Promise<void> {
    this.#effects.failedEffect = undefined;
    this.#known = stored ?? (await this.#needs.instances.load(this.#scope, this.#id));
    this.#calls.follow(this.#instance);
    this.#passes.giveBackUnused();
  }
}
