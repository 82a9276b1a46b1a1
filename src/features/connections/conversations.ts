// Plays a dialog on the host, for work that belongs to no instance, such as testing a connection or watching a list.

import { z } from "zod";
import type { Json, JsonObject } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import type { OutboundRequest, OutboundResponse, OutboundResult } from "../../engine/exchange.ts";
import { type Fault, fault } from "../../engine/fault.ts";
import type { CallSender } from "../../kernel/execute/calls.ts";
import { ResponseMemory } from "../../kernel/execute/large-responses.ts";
import { shortageOfSharedRequests } from "../../kernel/instance/remaining-quota.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { OwnWaits } from "../../outbound/own-waits.ts";
import { allowedBy } from "../../quota/allowances.ts";
import type { FairSlots } from "../../quota/fair-slots.ts";
import { buckets, DAY, DAY_MS } from "../../quota/window.ts";
import { readStanding } from "../../storage/ledger/standing.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage, type ScopeId } from "../../storage/store.ts";
import { seekerFor } from "../../tenancy/inheritance.ts";
import { readCached, storeCached } from "../response-cache/rows.ts";
import type { Connector } from "./connector.ts";
import { Dialog } from "./dialog.ts";
import { type Connection, readConnection } from "./rows.ts";
import type { Setting } from "./turn.ts";

const meter = z.object({ requests: buckets, untilMs: z.number() });

/** What one caller has sent in the last day. A debit needs a row to be written with, and this is it. */
export const meterRow: RowType<z.infer<typeof meter>> = {
  prefix: "meter",
  schema: meter,
  dueAtMs: ({ untilMs }) => untilMs,
};

export interface Topic {
  connection: string;
  /** The ancestor whose definition asks, and whose unshared connections may therefore be used. */
  publisher?: ScopeId;
  /** Names the requests in errors. */
  operation: string;
  /** The id of the row that counts its requests. Without one they are free, as for mail, which has its own quota. */
  meter?: string;
  /** Stands in the scope's usage in place of a workflow's name. */
  chargedTo?: string;
  /** Tokens and lookups come from the service, and replace those in the cache. */
  skipsCache?: boolean;
}

interface Needs extends Pick<Storage, "rows" | "clock" | "ledgers" | "trees"> {
  sender: CallSender;
  largeResponses: FairSlots;
  connectors: readonly Connector[];
  stopping: AbortSignal;
}

const later = (detail: string, retryAtMs?: number): Fault =>
  Object.assign(fault("communication", detail, 429), { retryAtMs });

export class Conversations {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /**
   * Each request is debited before it leaves. A failure is thrown as a `Fault`, whose `retryAtMs` is set if the
   * connection is paused or the quota is used up. `Facts` must be those of the connector of this `kind`.
   */
  async hold<Facts, Value>(
    scope: Scope,
    { kind }: { kind: string; describe(settings: never): { facts: Facts } },
    topic: Topic,
    work: (dialog: Dialog<Facts>) => Value,
  ): Promise<Value> {
    const { rows, clock, connectors } = this.#needs;
    const entries: Record<string, Json> = {};
    if (topic.skipsCache) Dialog.startAfresh(entries);
    for (;;) {
      const connection = await readConnection(rows, seekerFor(scope, topic.publisher), topic.connection);
      const connector = connectors.find((each) => each.kind === kind);
      if (connector === undefined || connection?.kind !== kind)
        throw fault("configuration", `The scope has no ${kind} connection "${topic.connection}".`);
      const learnt: [string, number, OutboundResponse][] = [];
      const remember = (...lookup: (typeof learnt)[number]) => void learnt.push(lookup);
      const setting: Setting<JsonObject> = {
        connector,
        connection,
        operation: topic.operation,
        nowMs: clock.nowMs(),
        remember,
      };
      const turn = await (async () => Dialog.play(setting as Setting<Facts>, entries, work))().finally(() =>
        Promise.all(learnt.map(([key, untilMs, response]) => storeCached(rows, scope.id, key, { response, untilMs }))),
      );
      if (turn.kind === "done") return turn.value;
      if (turn.kind === "wait") throw new Error("A dialog on the host cannot wait");
      const cached = turn.cacheKey === undefined ? undefined : await readCached(rows, scope.id, turn.cacheKey);
      if (cached && cached.untilMs > clock.nowMs()) Dialog.take(entries, turn.awaited, cached.response, true);
      else Dialog.take(entries, turn.awaited, await this.#send(scope, connection, topic, turn.request));
    }
  }

  async requestsInLastDay(scope: ScopeId, id: string): Promise<number> {
    const { rows, clock } = this.#needs;
    return DAY.used((await rows.read(scope, meterRow, id))?.value.requests ?? [], clock.nowMs());
  }

  async #send(scope: Scope, connection: Connection, topic: Topic, request: OutboundRequest): Promise<OutboundResult> {
    const { clock, sender, largeResponses, stopping } = this.#needs;
    const { name, pausedUntilMs = 0 } = connection;
    if (pausedUntilMs > clock.nowMs())
      throw later(`The connection "${name}" is throttled until ${isoTime(pausedUntilMs)}.`, pausedUntilMs);
    await this.#debit(scope, topic);
    const [done, waits] = [new AbortController(), new OwnWaits()];
    const memory = new ResponseMemory(largeResponses, scope.id, done.signal);
    const sending = { signal: stopping, waits, beforeLarge: (bytes: number) => waits.during(memory.reserve(bytes)) };
    const result = stopping.aborted
      ? undefined
      : await sender.send(scope.id, request, sending).finally(() => done.abort());
    if (result === undefined || stopping.aborted) throw new Outage("The request was given up on Weir's side.");
    return result;
  }

  async #debit(scope: Scope, { meter: id, operation, chargedTo: workflow = operation }: Topic): Promise<void> {
    if (id === undefined) return;
    const { rows, clock } = this.#needs;
    const debit = { workflow, limits: allowedBy(scope.limits), trees: scope.treeLimits, amounts: { requests: 1 } };
    for (let before = await rows.read(scope.id, meterRow, id); ; ) {
      const nowMs = clock.nowMs();
      // The due time moves once a day, so that most debits need no due row of their own.
      const untilMs = (Math.floor(nowMs / DAY_MS) + 2) * DAY_MS;
      const after = { requests: DAY.add(before?.value.requests ?? [], 1, nowMs), untilMs };
      const result = await rows.commitIfUnchanged(scope.id, { type: meterRow, id, before, after }, { debit });
      if (result.kind === "landed") return;
      if (result.kind === "conflict") before = result.current;
      if (result.kind !== "over-quota") continue;
      const shortage = shortageOfSharedRequests({ scope, nowMs }, await readStanding(this.#needs, scope));
      if (shortage === undefined) continue;
      const own = `The scope has used its limit of ${debit.limits.requests} requests per 24 hours.`;
      throw later(shortage.reason === "tree-requests" ? shortage.message : own, shortage.resumableAtMs);
    }
  }
}
