// What the sweep remembers of the scopes whose due rows it has listed. It only saves listings and sets their order: a
// worker that remembers nothing lists every marked scope, and no mark is ever dropped without a fresh listing.

import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Clock } from "../../storage/clock.ts";
import type { Due } from "../../storage/due-rows.ts";
import { isAtRest, type ListedMark } from "../../storage/due-scope-index.ts";
import type { ScopeId } from "../../storage/store.ts";
import { HORIZON_MS } from "../../storage/wake-queue.ts";

/** A row's message has this long to arrive. A sweep after that checks whether the row is still there. */
const CHECK_AFTER_MS = 5000;
/** A mark that could be dropped waits this long for a listing that is made anyway. */
const DROP_WAITS_MS = 2 * MINUTE_MS;

interface Look {
  atRealMs: number;
  hasFailed?: boolean;
  /** Until then a listing shows nothing new, as long as the scope has only these writes of its marks. */
  good?: { untilMs: number; etags: string[] };
}

export type MarkedScope = [scope: ScopeId, marks: ListedMark[]];

export class Looks {
  readonly #clock: Clock;
  readonly #looks = new LRUCache<ScopeId, Look>(atMost(100_000));

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /**
   * The scopes to list. Those that have waited longest come first, so a sweep carries on where the last one stopped.
   * Those that failed come last, since their calls may each take until a timeout.
   */
  choose(marked: readonly MarkedScope[], settledUntilMs: number): MarkedScope[] {
    const wanted = marked.filter(([scope, marks]) => !this.#isKnown(scope, marks, settledUntilMs));
    // A new worker begins anywhere, or a series of short-lived ones would never reach the end.
    const start = Math.floor(Math.random() * wanted.length);
    return [...wanted.slice(start), ...wanted.slice(0, start)]
      .map((each) => ({ each, atRealMs: 0, hasFailed: false, ...this.#looks.get(each[0]) }))
      .sort((a, b) => Number(a.hasFailed) - Number(b.hasFailed) || a.atRealMs - b.atRealMs)
      .map(({ each }) => each);
  }

  /** Call it as a listing begins. Call what it gives with all the rows of the marked minutes, once their messages are sent. */
  begin([scope, marks]: MarkedScope): (due: readonly Due[]) => void {
    const [atRealMs, nowMs] = [Date.now(), this.#clock.nowMs()];
    this.#looks.set(scope, { atRealMs });
    return (due) => {
      const againAtMs = ({ atMs }: Due) => (atMs <= nowMs + HORIZON_MS ? atMs + CHECK_AFTER_MS : atMs - HORIZON_MS);
      const etags = marks.flatMap((mark) => (isAtRest(mark, nowMs) ? `${mark.minuteMs} ${mark.etag}` : []));
      this.#looks.set(scope, { atRealMs, good: { untilMs: Math.min(...due.map(againAtMs)), etags } });
    };
  }

  noteFailure(scope: ScopeId): void {
    this.#looks.set(scope, { atRealMs: Date.now(), hasFailed: true });
  }

  #isKnown(scope: ScopeId, marks: readonly ListedMark[], settledUntilMs: number): boolean {
    const { atRealMs = 0, good } = this.#looks.get(scope) ?? {};
    // After a jump of the test clock, the messages that were sent before it would come late.
    if (!good || this.#clock.nowMs() >= good.untilMs || this.#clock.steadyForMs() <= Date.now() - atRealMs)
      return false;
    return marks.every(
      ({ minuteMs, etag }) =>
        good.etags.includes(`${minuteMs} ${etag}`) && minuteMs + MINUTE_MS + DROP_WAITS_MS > settledUntilMs,
    );
  }
}
