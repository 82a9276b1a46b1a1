import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { logProblem } from "../../base/log.ts";
import { allEnded } from "../../base/promises.ts";
import { effectHandler, whenDue } from "../../kernel/feature/handlers.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { ALLOWANCE_NAMES, allowedBy } from "../../quota/allowances.ts";
import { DAY, DAY_MS } from "../../quota/window.ts";
import type { Ledgers } from "../../storage/ledger/ledgers.ts";
import type { Trees } from "../../storage/ledger/tree/trees.ts";
import { Outage } from "../../storage/store.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import type { ServiceFeature } from "../feature.ts";
import { finishingCoverage } from "./coverage.ts";
import { Digests, digestRow } from "./digest.ts";
import type { Notice, RaiseAlert } from "./notice.ts";
import { alertKind } from "./notice.ts";
import { alertEffect, audienceOf, noteStop, raisingAlerts, warnOfQuota } from "./raising.ts";
import { relayAlerts } from "./relay.ts";
import { alertRoutes } from "./routes.ts";
import { alertComposer, type SendingNeeds, sendAlerts } from "./sending.ts";
import { targetsRow } from "./targets.ts";

const WARNING_SHARE = 0.8;

interface Needs extends Omit<SendingNeeds, "digests"> {
  ledgers: Ledgers;
  trees: Trees;
  scopes: Pick<Scopes, "get" | "getFresh" | "list" | "update">;
}

function noticesOf({ instance, milestones, abandonedEffect }: Draft): Notice[] {
  const { reason, message } = instance.suspension ?? {};
  // The other reasons speak for themselves, but a loop has to be named.
  const detail = reason === "echo-loop" ? message : undefined;
  const notices: Notice[] = alertKind.options.flatMap((alert) =>
    milestones.includes(alert) ? { alert, reason, detail } : [],
  );
  // An alert about an alert that cannot be noted would fail in the same way, for ever.
  if (abandonedEffect !== undefined && abandonedEffect !== "alert")
    notices.push({ alert: "faulted", reason: "internal" });
  return notices;
}

/** Tells a scope's owners, by mail or webhook, of instances that stop and of quota that runs low. */
export function alerts(given: Needs) {
  const { rows, ledgers, trees, scopes } = given;
  const needs = { ...given, digests: new Digests(rows) };
  /** When each scope was last warned of each allowance, which saves reading the digest at every debit. */
  const warnedAtMs = new LRUCache<string, number>(atMost(10_000));

  async function warnIfLow({ scope, spent, nowMs }: Draft): Promise<void> {
    const audience = await audienceOf(scopes, scope.id, "quota");
    if (audience === undefined) return;
    const [ledger, limits] = [await ledgers.read(scope.id), allowedBy(scope.limits)];
    for (const allowance of ALLOWANCE_NAMES) {
      const key = `${scope.id} ${allowance}`;
      const isLow = DAY.used(ledger[allowance], nowMs) >= limits[allowance] * WARNING_SHARE;
      if (spent[allowance] && isLow && (warnedAtMs.get(key) ?? 0) <= nowMs - DAY_MS)
        warnedAtMs.set(key, await warnOfQuota(needs, scope.id, allowance, audience));
    }
  }

  /** The warning goes to the scope that has the limit, whichever of its descendants made the request. */
  async function warnIfTreeIsLow({ scope, spent, nowMs }: Draft): Promise<void> {
    for (const { root, limit } of spent.requests ? scope.treeLimits : []) {
      const key = `${root} tree-requests`;
      if ((warnedAtMs.get(key) ?? 0) > nowMs - DAY_MS) continue;
      const audience = await audienceOf(scopes, root, "quota");
      if (audience && (await trees.hasUsed(root, limit * WARNING_SHARE)))
        warnedAtMs.set(key, await warnOfQuota(needs, root, "tree-requests", audience));
    }
  }

  return {
    raiseAlert: raisingAlerts(needs),
    composers: [alertComposer(needs)],
    routes: () => alertRoutes(needs),
    lastingSealedRows: [targetsRow],
    dueHandlers: [
      whenDue(needs, digestRow, async (scope, { value }) => {
        if (value.dueAtMs !== undefined) await sendAlerts(needs, scope);
        if (value.upward) await relayAlerts(needs, scope.id);
      }),
      finishingCoverage(needs),
    ],
    effects: [effectHandler(alertEffect, (effect, context) => noteStop(needs, effect, context))],

    async onCommit(_before, draft) {
      for (const each of noticesOf(draft)) {
        const audience = await audienceOf(scopes, draft.scope.id, each.alert);
        if (audience) draft.enqueueEffect({ kind: "alert", ...each, audience });
      }
    },

    /** Only after the debit is the total known. If this fails, the next debit warns. */
    afterDebit: (draft) =>
      allEnded([warnIfLow(draft), warnIfTreeIsLow(draft)]).catch((error: unknown) =>
        logProblem(
          error instanceof Outage ? "alert-delayed" : "alert-failed",
          { scope: draft.scope.id },
          String(error),
        ),
      ),
  } satisfies ServiceFeature & { raiseAlert: RaiseAlert };
}
