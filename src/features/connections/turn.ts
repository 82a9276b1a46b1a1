// What one run of a dialog is given, and how it ends.
import type { OutboundRequest, OutboundResponse } from "../../engine/exchange.ts";
import type { Connector, KnownConnection } from "./connector.ts";

export interface Setting<Facts> {
  connector: Pick<Connector<never, Facts>, "explainRefusal">;
  connection: KnownConnection<Facts>;
  /** Names the requests in the history. */
  operation: string;
  nowMs: number;
  /**
   * The task that this dialog is for. `attempt` is the same for each try of it, until one succeeds. A dialog without a
   * task repeats no request that fails, since its caller has a schedule of its own.
   */
  task?: { workflow: string; instance: string; attempt: string };
  /** Puts a lookup in the scope's cache. */
  remember(key: string, untilMs: number, response: OutboundResponse): void;
}

/** Where an answer goes: to the request's entry or, if the cache gave it, to the lookup that the request began. */
export type Awaited = { key: string; lookup?: string };

export type Turn<Value> =
  | { kind: "done"; value: Value }
  | { kind: "send"; request: OutboundRequest; cacheKey?: string; awaited: Awaited }
  | { kind: "wait"; untilMs: number };

/** Ends a run of the operation. It is no `Fault`, so code that catches those lets it pass. */
export class Interruption {
  readonly turn: Turn<never> | { kind: "restart" };

  constructor(turn: Interruption["turn"]) {
    this.turn = turn;
  }
}
