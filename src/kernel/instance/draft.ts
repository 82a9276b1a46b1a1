import { toJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import type { Allowance, Amounts } from "../../quota/allowances.ts";
import type { Texts } from "../../sandbox/protocol.ts";
import type { Change } from "../../storage/rows.ts";
import { assign } from "./assign.ts";
import type { Instance, OutboxEffect } from "./record.ts";
import type { Scope, ScopeSource } from "./scope.ts";
import { NoSuchScope } from "./scope.ts";

/**
 * The next commit of one instance, while it is being put together. A field of `instance` is replaced and never changed
 * in place, so a copy is cheap, and an unchanged field is known by its identity.
 */
export class Draft {
  scope: Scope;
  readonly instance: Instance;
  readonly nowMs: number;
  /** Large values that are not stored yet. */
  texts: Texts = {};
  /** Other rows to change in the same transaction. */
  also: Change[] = [];
  /** What the scope's ledger is debited if this commit lands. */
  spent: Partial<Amounts> = {};
  cpuMs = 0;
  refundedAtMs: readonly number[] = [];
  /** The `instance.*` history entries of this commit, such as "completed". */
  milestones: readonly string[] = [];
  /** The bookmarks that this commit ends because their answer came. */
  answered: readonly number[] = [];
  /** The kind of the effect that this commit gives up for good. */
  abandonedEffect?: string;
  /** Set by a stop from outside: the frames that were open, and where in the history their entries belong. */
  stopped?: { frames: string; historyOffset: number };

  constructor(scope: Scope, instance: Instance, nowMs: number) {
    this.scope = scope;
    this.instance = { ...instance };
    this.nowMs = nowMs;
  }

  copy(nowMs = this.nowMs): Draft {
    const copy = new Draft(this.scope, this.instance, nowMs);
    return Object.assign(copy, this, { instance: copy.instance, nowMs, also: [...this.also] });
  }

  /** Whether committing it over this instance would change no row. */
  equals(stored: object): boolean {
    const { instance, also } = this;
    return (
      also.length === 0 &&
      Object.keys(instance).every((name) => Reflect.get(stored, name) === Reflect.get(instance, name))
    );
  }

  /** Once this commit has landed, the feature that handles the effect's kind performs it, at least once. */
  enqueueEffect(...effects: OutboxEffect[]): void {
    if (effects.length === 0) return;
    const { outbox, effects: count } = this.instance;
    const added = effects.map((effect, index) => ({ id: count + index, effect }));
    assign(this, { outbox: [...outbox, ...added], effects: count + effects.length });
  }

  /** Adds an entry to the history. */
  record(type: string, details?: object): void {
    if (type.startsWith("instance.")) this.milestones = [...this.milestones, type.slice("instance.".length)];
    this.appendHistory(`${toJson({ at: isoTime(this.nowMs), type, ...details })}\n`);
  }

  appendHistory(lines: string): void {
    const { history } = this.instance;
    assign(this, { history: { ...history, tail: history.tail + lines } });
  }

  spend(allowance: Allowance, amount: number): void {
    this.spent = { ...this.spent, [allowance]: (this.spent[allowance] ?? 0) + amount };
  }

  async refreshScope(scopes: ScopeSource): Promise<void> {
    const scope = await scopes.getFresh(this.scope.id);
    if (scope === undefined) throw new NoSuchScope(this.scope.id);
    this.scope = scope;
  }
}
