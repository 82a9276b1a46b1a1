// Tokens and documents, which the instances of a scope share so that each does not spend quota on its own.

import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { deleteWhenDue, isTaskEffect, taskEffectHandler } from "../../kernel/feature/handlers.ts";
import { unclaimed } from "../../kernel/instance/claims.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ServiceFeature } from "../feature.ts";
import { type Cached, cachedRow, readCached, storeCached } from "./rows.ts";

const LONGEST_WAIT_MS = 3000;

/** What the instance has obtained itself, and has yet to store in the cache. */
function unsaved({ outbox }: Instance, key: string): Cached | undefined {
  return outbox.flatMap(({ effect }) => (isTaskEffect("remember", effect) && effect.key === key ? effect : [])).at(-1);
}

export function responseCache({ rows, clock }: Pick<Storage, "rows" | "clock">) {
  /** By scope and key, the instance of this process that is about to ask. The others wait a moment for its answer. */
  const askers = new LRUCache<string, string>({ ...atMost(10_000), ttl: LONGEST_WAIT_MS });

  async function readResponseCache({ instance, scope, nowMs }: Draft, key: string, willCall: boolean) {
    const asked = `${scope.id} ${key}`;
    const isAskedByOther = () => willCall && (askers.get(asked) ?? instance.id) !== instance.id;
    for (const untilRealMs = Date.now() + LONGEST_WAIT_MS; ; ) {
      const found = unsaved(instance, key) ?? (await readCached(rows, scope.id, key));
      if (found && found.untilMs > nowMs) return found.response;
      if (!isAskedByOther() || Date.now() > untilRealMs) break;
      while (isAskedByOther() && Date.now() <= untilRealMs) await sleep(20);
    }
    if (willCall) askers.set(asked, instance.id);
    return undefined;
  }

  return {
    dueHandlers: [deleteWhenDue({ rows, clock }, cachedRow)],
    effects: [
      taskEffectHandler("remember", async ({ key, response, untilMs }, { scope }) => {
        await storeCached(rows, scope.id, key, { response, untilMs });
        askers.delete(`${scope.id} ${key}`);
      }),
    ],

    /** Answers the instance's requests that need not leave. */
    async supplyInputs(draft, { willCall }) {
      const reads = unclaimed(draft.instance, Date.now()).map(async ({ id: bookmark, need }) => {
        const key = need.kind === "request" ? need.cacheKey : undefined;
        const result = key && (await readResponseCache(draft, key, willCall));
        if (result) addInput(draft, { kind: "result", atMs: draft.nowMs, bookmark, result, isCached: true });
      });
      await Promise.all(reads);
    },
  } satisfies ServiceFeature;
}
