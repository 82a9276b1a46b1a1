import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../base/at-most.ts";
import { toJson } from "../base/json.ts";
import { logProblem } from "../base/log.ts";
import type { Clock } from "./clock.ts";
import { FORMAT, Outage, type ScopeId, type Store, scopeId } from "./store.ts";

/** Later times are left to the sweep, which keeps the queue short and the Functions host from over-scaling. */
export const HORIZON_MS = 75_000;
const NEAR_SLOT_MS = 100;
const FAR_SLOT_MS = 500;

const roundUp = (ms: number, stepMs: number) => Math.ceil(ms / stepMs) * stepMs;

/** Asks a worker to look at a scope's due rows at a time, or, after a poison message, at one instance alone. */
export const wakeMessage = z.object({
  format: z.number(),
  scope: scopeId,
  atMs: z.number(),
  instance: z.string().optional(),
});
export type WakeMessage = z.infer<typeof wakeMessage>;

/** Makes wake-ups prompt. The due rows are the truth, so a message that is lost costs only time. */
export class WakeQueue {
  readonly #store: Store;
  readonly #clock: Clock;
  /** The time of the last message that was sent for each slot. */
  readonly #sent = new LRUCache<string, number>(atMost(10_000));

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /**
   * Times are rounded up, so that a flood in one scope puts few messages in the queue. A slot gets at most two: one
   * close to the first time that is asked for, and one at its end if a later time is asked for too.
   */
  async wake(scope: ScopeId, dueAtMs = 0): Promise<void> {
    const nowMs = this.#clock.nowMs();
    if (dueAtMs > nowMs + HORIZON_MS) return;
    const wantedMs = roundUp(Math.max(dueAtMs, nowMs + 1), NEAR_SLOT_MS);
    const slotEndMs = dueAtMs < nowMs + 1000 ? wantedMs : roundUp(wantedMs, FAR_SLOT_MS);
    // The key includes the test clock's offset. After a jump, a message sent before it would come late, so a new one is
    // sent.
    const key = `${scope}|${slotEndMs}|${this.#clock.fromReal(0)}`;
    const sentForMs = this.#sent.get(key);
    if (sentForMs !== undefined && sentForMs >= wantedMs) return;
    const atMs = sentForMs === undefined ? wantedMs : slotEndMs;
    this.#sent.set(key, atMs);
    if (!(await this.send({ scope, atMs }))) this.#sent.delete(key);
  }

  /** Asks for one more worker for the scope. Unlike `wake`, every call sends a message. */
  async invite(scope: ScopeId, delaySeconds = 0): Promise<void> {
    await this.#post({ scope, atMs: 0 }, delaySeconds, { isForOthers: true });
  }

  /** Queue delays are whole seconds; the worker waits out the rest. */
  send(message: Omit<WakeMessage, "format">): Promise<boolean> {
    const delaySeconds = Math.max(0, Math.floor((message.atMs - this.#clock.nowMs()) / 1000));
    return this.#post(message, delaySeconds, { isForOthers: false });
  }

  async #post(message: Omit<WakeMessage, "format">, delaySeconds: number, options: { isForOthers: boolean }) {
    try {
      await this.#store.send(toJson({ format: FORMAT, ...message }), delaySeconds, {
        ...options,
        scope: message.scope,
      });
      return true;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      logProblem("wake-up-not-sent", { scope: message.scope }, error.message);
      return false;
    }
  }
}
