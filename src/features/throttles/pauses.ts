// A 429 with `Retry-After` from a host that has no throttle. The pause is noted in the scope's own row, which every
// worker reads every few seconds anyway, so that a scope pays nothing for this until it happens.

import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { fromJson } from "../../base/json.ts";
import type { OutboundResult } from "../../engine/exchange.ts";
import { ringsAtMs } from "../../engine/exchange.ts";
import { retryAfterAtMs } from "../../engine/http/retry-after.ts";
import type { Frame, Machine } from "../../engine/machine.ts";
import type { Programs } from "../../kernel/commit/definitions.ts";
import type { OpenRequest, Pass } from "../../kernel/feature/admission.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import type { Clock } from "../../storage/clock.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Throttling } from "../../tenancy/scope-record.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import { hostOf } from "./hosts.ts";
import { revised } from "./revisions.ts";

/** Nobody asked for these pauses, so no call is held longer than this in all. */
export const MAX_PAUSE_MS = 5 * MINUTE_MS;
const MAX_PAUSED_HOSTS = 20;
/** The answers to calls that were in flight together name nearly the same time. One write does for them all. */
const WORTH_A_WRITE_MS = 500;

export const pauseAskedFor = (result: OutboundResult | undefined, nowMs: number, maxMs: number) =>
  result?.kind === "response" && result.status === 429 ? retryAfterAtMs(result, nowMs, maxMs) : undefined;

/** An address may come from a secret, and the scope's row is not sealed. */
const nameOf = (url: string) => hashOf(hostOf(url).withPort).slice(0, 16);

export class Pauses {
  readonly #needs: { scopes: Pick<Scopes, "update">; clock: Clock };
  /** What this process has been told itself, by scope. It holds at once, before the scope's row is written. */
  readonly #heard = new LRUCache<ScopeId, Throttling["pauses"]>(atMost(10_000));
  readonly #written = new LRUCache<string, number>(atMost(10_000));

  constructor(needs: { scopes: Pick<Scopes, "update">; clock: Clock }) {
    this.#needs = needs;
  }

  /** When the latest pause of the address's host ends, or ended. */
  untilMs(scope: ScopeId, throttling: Throttling | undefined, url: string): number {
    const heard = this.#heard.get(scope);
    if (heard === undefined && throttling === undefined) return 0;
    const name = nameOf(url);
    return Math.max(heard?.[name] ?? 0, throttling?.pauses[name] ?? 0);
  }

  /** A pass that only watches the answer. */
  watch(scope: ScopeId, url: string): Pass {
    return { settle: async (answer) => answer?.then((result) => this.#hear(scope, url, result)) };
  }

  async #hear(scope: ScopeId, url: string, result: OutboundResult | undefined): Promise<void> {
    const { scopes, clock } = this.#needs;
    const nowMs = clock.nowMs();
    const untilMs = pauseAskedFor(result, nowMs, MAX_PAUSE_MS);
    if (untilMs === undefined) return;
    const name = nameOf(url);
    const withPause = (pauses: Throttling["pauses"] = {}) =>
      Object.fromEntries(
        Object.entries({ ...pauses, [name]: Math.max(untilMs, pauses[name] ?? 0) })
          .filter(([, endMs]) => endMs > nowMs)
          .sort(([, a], [, b]) => b - a)
          .slice(0, MAX_PAUSED_HOSTS),
      );
    this.#heard.set(scope, withPause(this.#heard.get(scope)));
    if (untilMs < (this.#written.get(`${scope} ${name}`) ?? 0) + WORTH_A_WRITE_MS) return;
    this.#written.set(`${scope} ${name}`, untilMs);
    await scopes.update(scope, (record) => revised(record, { pauses: withPause(record.throttling?.pauses) }));
  }
}

/**
 * Tells whether a request of the instance can wait until some time without changing how its workflow goes on. It cannot
 * in a branch that competes, or if a timeout or a retry limit around it could strike before the answer came.
 */
export async function patienceOf({ instance, scope }: Draft, programs: Programs) {
  const { machine, bookmarks, pausedMs, workflow } = instance;
  const { tasks } = await programs.get(scope.id, workflow.definition);
  const frames = new Map(machine && fromJson<Machine>(machine.frames).frames.map((frame) => [frame.id, frame]));
  const timeouts = new Map(bookmarks.map((each) => [each.id, ringsAtMs(each, pausedMs)]));
  const parentOf = (frame?: Frame) => frames.get(frame?.parent ?? -1);

  return ({ frame: own, need }: OpenRequest, untilMs: number): boolean => {
    for (let frame = parentOf(frames.get(own)); frame; frame = parentOf(frame)) {
      const node = tasks.get(frame.pointer);
      if (node?.kind === "fork" && node.task.fork.compete) return false;
      const deadlines = [timeouts.get(frame.timeout ?? -1), frame.retryUntilMs && frame.retryUntilMs + pausedMs];
      if (deadlines.some((atMs) => atMs !== undefined && atMs <= untilMs + need.request.timeoutMs)) return false;
    }
    return true;
  };
}
