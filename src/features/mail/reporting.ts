// Tells an instance's history, and the feature that wrote a mail, what could not be delivered.
import { logProblem } from "../../base/log.ts";
import { type Instances, unlessGone } from "../../kernel/commit/instances.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { Outage } from "../../storage/store.ts";
import type { Dispatch, Report } from "./outbox.ts";
import { composerOf, type PostingNeeds } from "./posting.ts";

export interface ReportNeeds extends Pick<PostingNeeds, "features"> {
  instances: Instances;
}

export async function recordInHistory(
  { instances }: Pick<ReportNeeds, "instances">,
  scope: Scope,
  { instance }: Dispatch,
  reports: readonly Report[],
): Promise<void> {
  if (instance === undefined || reports.length === 0) return;
  await unlessGone(
    instances.update(scope, instance, (draft) => {
      for (const { type, details } of reports) draft.record(type, details);
    }),
  );
}

/** False if it must be done again. Never throws, since the mails that were accepted must still be struck off. */
export async function storeReports(
  needs: ReportNeeds,
  scope: Scope,
  row: Dispatch,
  reports: readonly Report[],
): Promise<boolean> {
  try {
    // The history comes last, because only there would a repeat show.
    for (const {
      composed,
      details: { to = [], message },
    } of reports)
      if (composed) await composerOf(needs, composed.topic)?.undelivered?.(scope, composed.about, { to, message });
    await recordInHistory(needs, scope, row, reports);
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
