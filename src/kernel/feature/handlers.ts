import type { z } from "zod";
import type { Effect } from "../../engine/exchange.ts";
import { effect } from "../../engine/exchange.ts";
import type { Release } from "../../quota/fair-slots.ts";
import type { Clock } from "../../storage/clock.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType, Stored } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { dueOf } from "../../storage/writes.ts";
import type { Draft } from "../instance/draft.ts";
import type { Instance, OutboxEffect } from "../instance/record.ts";
import type { Scope } from "../instance/scope.ts";

/** The worker that runs a handler. It lets the handler begin work that goes on after the handler has returned. */
export interface DueWorker {
  /** The slot in which the handler runs, if that is this scope's and has not been taken yet. The taker frees it. */
  takeSlot(scope: ScopeId): Release | undefined;
  /** Keeps the invocation open until the work has ended, and logs its failure. A due row must cover that. */
  seeThrough(work: Promise<unknown>): void;
}

/** What a worker does when a row of this type is due. */
export interface DueHandler {
  type: RowType<unknown>;
  /**
   * Does a bounded amount of work, and commits when the row is next due. It can be called early, late, again, and
   * twice at once. If it throws, it is tried again after a pause that grows.
   */
  run(scope: Scope, id: string, worker: DueWorker): Promise<void>;
  /** Called when `run` has thrown several times in a row for some other reason than an outage. */
  giveUp?(scope: Scope, id: string): Promise<void>;
}

interface Needs {
  rows: RowStore;
  clock: Clock;
}

/** A handler that is given the row, and is called only if the row is there and its time has come. */
export function whenDue<T>(
  { rows, clock }: Needs,
  type: RowType<T>,
  work: (scope: Scope, row: Stored<T>, worker: DueWorker) => Promise<unknown>,
): DueHandler {
  return {
    type,
    async run(scope, id, worker) {
      const row = await rows.read(scope.id, type, id);
      if (row && (dueOf(type, row.value) ?? Number.POSITIVE_INFINITY) <= clock.nowMs()) await work(scope, row, worker);
    },
  };
}

/** For a row whose due time is the end of its life. */
export function deleteWhenDue<T>(needs: Needs, type: RowType<T>): DueHandler {
  return whenDue(needs, type, (scope, before) =>
    needs.rows.commitIfUnchanged(scope.id, { type, id: before.id, before }),
  );
}

export interface EffectContext {
  scope: Scope;
  /** As it was last committed. */
  instance: Instance;
  /** Unique within the instance, and the same when the effect is repeated. */
  effectId: number;
  /** Changes the instance in the commit that notes the effect as done, which saves a commit of its own. */
  followUp(change: (draft: Draft) => void): void;
}

/** Performs one kind of effect. A crash can make it run twice, so the second run must change nothing. */
export interface EffectHandler {
  kind: string;
  perform(effect: OutboxEffect, context: EffectContext): Promise<void>;
}

/** For an effect that the feature itself enqueues. */
export function effectHandler<Schema extends z.ZodObject<{ kind: z.ZodLiteral<string> }>>(
  schema: Schema,
  perform: (effect: z.output<Schema>, context: EffectContext) => Promise<void>,
): EffectHandler {
  return { kind: schema.shape.kind.value, perform: async (given, context) => perform(schema.parse(given), context) };
}

export type TaskEffect<Kind extends Effect["kind"]> = Extract<Effect, { kind: Kind }>;

export const isTaskEffect = <Kind extends Effect["kind"]>(kind: Kind, given: OutboxEffect): given is TaskEffect<Kind> =>
  given.kind === kind;

/** For an effect that a task of the interpreter causes. */
export function taskEffectHandler<Kind extends Effect["kind"]>(
  kind: Kind,
  perform: (effect: TaskEffect<Kind>, context: EffectContext) => Promise<void>,
): EffectHandler {
  return { kind, perform: async (given, context) => perform(effect.parse(given) as TaskEffect<Kind>, context) };
}
