// Tells an instance's history, and the feature that wrote a mail, what could not be delivered.
import { logProblem } from "../../base/log.ts";
import { Blocked, type Instances, unlessGone } from "../../kernel/commit/instances.ts";
import { receiptRow } from "../../kernel/commit/rows.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { Outage } from "../../storage/store.ts";
import type { Dispatch, Report } from "./outbox.ts";
import { composerOf, type PostingNeeds } from "./posting.ts";

export interface ReportNeeds extends Pick<PostingNeeds, "features"> {
  instances: Instances;
}

/** The entry leaves a receipt, so a repeat changes nothing. */
export async function recordInHistory(
  { instances }: Pick<ReportNeeds, "instances">,
  scope: Scope,
  { instance }: Dispatch,
  { id, type, details }: Report,
): Promise<void> {
  if (instance === undefined) return;
  const record = (draft: Draft) => {
    draft.record(type, details);
    draft.also.push({ type: receiptRow, id: `${instance}|report-${id}`, after: null });
  };
  await unlessGone(instances.update(scope, instance, record)).catch((error: unknown) => {
    if (!(error instanceof Blocked)) throw error;
  });
}

/** False if it must be done again. Never throws, since the mails that were accepted must still be struck off. */
export async function storeReports(
  needs: ReportNeeds,
  scope: Scope,
  row: Dispatch,
  reports: readonly Report[],
): Promise<boolean> {
  try {
    for (const report of reports) await recordInHistory(needs, scope, row, report);
    for (const { composed, details } of reports) {
      const failure = { to: details.to ?? [], message: details.message };
      if (composed) await composerOf(needs, composed.topic)?.undelivered?.(scope, composed.about, failure);
    }
    return true;
  } catch (error) {
    logProblem(
      "report-delayed",
      { scope: scope.id, instance: row.instance },
      error instanceof Outage ? error.message : error,
    );
    return false;
  }
}
