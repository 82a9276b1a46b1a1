import { logProblem } from "../../base/log.ts";
import type { Feature } from "../feature/feature.ts";
import type { EffectHandler } from "../feature/handlers.ts";
import type { Draft } from "../instance/draft.ts";
import type { Instance } from "../instance/record.ts";
import type { Scope, ScopeSource } from "../instance/scope.ts";
import { isDeleted } from "../instance/scope.ts";
import { isPassing } from "./stepper.ts";

/** Effects that take longer are done over several steps, so that answers and commands need not wait for them all. */
const QUANTUM_MS = 300;

/** Performs the effects of one instance in order, and remembers how far it got until a step has committed that. */
export class EffectRunner {
  performedEffect = -1;
  failedEffect?: number;
  readonly followUps = new Map<number, (draft: Draft) => void>();
  readonly #features: readonly Feature[];
  readonly #scopes: ScopeSource;

  constructor(features: readonly Feature[], scopes: ScopeSource) {
    this.#features = features;
    this.#scopes = scopes;
  }

  /** An outage is thrown. Any other failure is noted in `failedEffect`, and ends the run. */
  async run(scope: Scope, instance: Instance, nowMs: number): Promise<void> {
    const untilRealMs = Date.now() + QUANTUM_MS;
    const firstOpenId = instance.outbox[0]?.id ?? Number.POSITIVE_INFINITY;
    for (const id of this.followUps.keys()) if (id < firstOpenId) this.followUps.delete(id);
    for (const { id, effect, retryAtMs = 0 } of instance.outbox) {
      if (id <= this.performedEffect) continue;
      if (this.failedEffect !== undefined || retryAtMs > nowMs || Date.now() > untilRealMs) return;
      try {
        const followUp = (change: (draft: Draft) => void) => void this.followUps.set(id, change);
        await this.#handlerOf(effect.kind).perform(effect, { scope, instance, effectId: id, followUp });
        this.performedEffect = id;
      } catch (error) {
        if (isPassing(error)) throw error;
        // The step that follows finds the scope deleted, and ends the driver.
        if (await isDeleted(this.#scopes, scope.id)) return;
        logProblem("effect-failed", { scope: scope.id, instance: instance.id, effect: effect.kind }, error);
        this.failedEffect = id;
      }
    }
  }

  #handlerOf(kind: string): EffectHandler {
    const handler = this.#features.flatMap(({ effects = [] }) => effects).find((each) => each.kind === kind);
    if (handler === undefined) throw new Error(`No feature performs effects of the kind "${kind}"`);
    return handler;
  }
}
