// What a slice changes in its instance.
import { toJson } from "../../base/json.ts";
import type { Labels } from "../../language/labels.ts";
import { DAY } from "../../quota/window.ts";
import type { SliceReport } from "../../sandbox/protocol.ts";
import { abandonCalls } from "./answers.ts";
import { assign } from "./assign.ts";
import type { Draft } from "./draft.ts";
import { end, finishCancelling } from "./lifecycle.ts";
import { maskTokens } from "./masked-values.ts";
import { maskFor } from "./masking.ts";

export function chargeCpu(draft: Draft, cpuMs: number): void {
  const { ledger, usage } = draft.instance;
  draft.cpuMs += cpuMs;
  assign(draft, {
    ledger: { ...ledger, cpu: DAY.add(ledger.cpu, cpuMs, draft.nowMs) },
    usage: { ...usage, cpuMs: usage.cpuMs + cpuMs },
  });
}

/** Labels go into index rows, which are not sealed, so they are masked before they are stored. */
function adoptLabels(draft: Draft, reported: Labels): void {
  if (Object.keys(reported).length === 0 && draft.instance.labels === undefined) return;
  const labels = maskFor(draft.instance)(reported);
  if (toJson(labels) !== toJson(draft.instance.labels ?? {})) assign(draft, { labels });
}

export function adoptSlice(draft: Draft, report: SliceReport): void {
  const { instance } = draft;
  const { machine, bookmarks, unloaded, trail, unconsumed, consumed, ending } = report;
  if (instance.machine === undefined) draft.record("instance.started");
  draft.appendHistory(report.history);
  const open = new Set(bookmarks.map(({ id }) => id));
  abandonCalls(
    draft,
    instance.claims.filter(({ bookmark }) => !open.has(bookmark)),
    "cancelled",
  );
  draft.texts = { ...draft.texts, ...report.texts };
  draft.answered = [...draft.answered, ...instance.inbox.slice(0, consumed).flatMap(({ bookmark }) => bookmark ?? [])];
  // A slice applies a `retry` first, wherever it stands. Applied again, it would restart what has begun since.
  const inbox = instance.inbox.slice(consumed).filter(({ kind }) => kind !== "retry");
  const owesFinally = report.owesFinally || undefined;
  assign(draft, { machine, bookmarks, unloaded, trail, unconsumed, inbox, owesFinally });
  maskTokens(draft, report.hidden);
  adoptLabels(draft, report.labels);
  draft.enqueueEffect(...report.effects);
  if (ending?.kind === "completed") {
    assign(draft, { output: ending.output });
    end(draft, "completed");
  } else if (ending?.kind === "cancelled") {
    finishCancelling(draft, ending.error);
  } else if (ending) {
    assign(draft, { retryAtMs: ending.retryAtMs });
    end(draft, "faulted", ending.error);
  }
}
