import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../base/at-most.ts";
import { Batcher } from "../base/batcher.ts";
import { toJson } from "../base/json.ts";
import { logProblem } from "../base/log.ts";
import type { Clock } from "./clock.ts";
import { BUSY_PATIENCE_MS, Busy, FORMAT, Outage, type ScopeId, type Store, scopeId } from "./store.ts";

/** Later times are left to the sweep, which keeps the queue short and the Functions host from over-scaling. */
export const HORIZON_MS = 75_000;
const NEAR_SLOT_MS = 100;
const FAR_SLOT_MS = 500;
/** A worker may send seldom, so two refusals in a row can be far apart and still be chance. */
const QUIET_REFUSALS = 4;
/** More scopes to a message would save little, and Azure adds workers by the number of messages. */
const SHARING = { most: 16, lingerMs: 250 };

const roundUp = (ms: number, stepMs: number) => Math.ceil(ms / stepMs) * stepMs;

/** Asks a worker to look at a scope's due rows at a time, or, after a poison message, at one instance alone. */
export const wakeMessage = z.object({
  format: z.number(),
  scope: scopeId,
  /** Further scopes of the same account that are due at that time. */
  more: z.array(scopeId).optional(),
  atMs: z.number(),
  instance: z.string().optional(),
});
export type WakeMessage = z.infer<typeof wakeMessage>;

type Wish = Pick<WakeMessage, "scope" | "atMs">;
/** Gets a scope's message into the queue. False if storage did not take it. */
export type Post = (wish: Wish) => Promise<boolean>;

/** Makes wake-ups prompt. The due rows are the truth, so a message that is lost costs only time. */
export class WakeQueue {
  readonly #store: Store;
  readonly #clock: Clock;
  /** The time of the last message that was sent for each slot. */
  readonly #sent = new LRUCache<string, number>(atMost(10_000));
  /** The sends that have failed since one last succeeded. */
  #refused?: { sinceMs: number; count: number };

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /**
   * Times are rounded up, so that a flood in one scope puts few messages in the queue. A slot gets at most two: one
   * close to the first time that is asked for, and one at its end if a later time is asked for too. False if a
   * message was needed, and storage did not take it.
   */
  async wake(scope: ScopeId, dueAtMs = 0, post: Post = (wish) => this.send(wish)): Promise<boolean> {
    const nowMs = this.#clock.nowMs();
    if (dueAtMs > nowMs + HORIZON_MS) return true;
    const wantedMs = roundUp(Math.max(dueAtMs, nowMs + 1), NEAR_SLOT_MS);
    const slotEndMs = dueAtMs < nowMs + 1000 ? wantedMs : roundUp(wantedMs, FAR_SLOT_MS);
    // The key includes the test clock's offset. After a jump, a message sent before it would come late, so a new one is
    // sent.
    const key = `${scope}|${slotEndMs}|${this.#clock.fromReal(0)}`;
    const sentForMs = this.#sent.get(key);
    if (sentForMs !== undefined && sentForMs >= wantedMs) return true;
    const atMs = sentForMs === undefined ? wantedMs : slotEndMs;
    this.#sent.set(key, atMs);
    const isSent = await post({ scope, atMs });
    if (!isSent) this.#sent.delete(key);
    return isSent;
  }

  /** For scopes of one account. */
  async wakeAll(scopes: readonly ScopeId[], dueAtMs: number): Promise<void> {
    const { post, flush } = this.gather();
    const waking = scopes.map((scope) => this.wake(scope, dueAtMs, post));
    flush();
    await Promise.all(waking);
  }

  /** Gives a `post` for `wake` by which scopes of one account share a message, if they are due at the same time. */
  gather(): { post: Post; flush(): void } {
    const byTime = new Map<number, Batcher<Wish, boolean>>();
    const send = async (wishes: Wish[]) => {
      const [scope, ...more] = new Set(wishes.map((wish) => wish.scope));
      const atMs = Math.max(...wishes.map((wish) => wish.atMs));
      return scope === undefined || this.send({ scope, more: more.length > 0 ? more : undefined, atMs });
    };
    return {
      post: (wish) => {
        const time = wish.atMs > this.#clock.nowMs() + NEAR_SLOT_MS ? wish.atMs : 0;
        const batcher = byTime.get(time) ?? new Batcher(SHARING, send);
        byTime.set(time, batcher);
        return batcher.add(wish);
      },
      flush() {
        for (const batcher of byTime.values()) batcher.flush();
      },
    };
  }

  /** Asks for one more worker for the scope. Unlike `wake`, every call sends a message. */
  async invite(scope: ScopeId, delaySeconds = 0, more?: ScopeId[]): Promise<void> {
    await this.#post({ scope, more, atMs: 0 }, delaySeconds, { isForOthers: true });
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
      this.#refused = undefined;
      return true;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      this.#refused ??= { sinceMs: performance.now(), count: 0 };
      const isLasting =
        ++this.#refused.count > QUIET_REFUSALS && performance.now() - this.#refused.sinceMs > BUSY_PATIENCE_MS;
      const isOnlyBusy = error instanceof Busy && !isLasting;
      if (!isOnlyBusy) logProblem("wake-up-not-sent", { scope: message.scope }, error.message);
      return false;
    }
  }
}
