// No request or mail leaves before its debit is stored, and no day holds more than the limit.
import assert from "node:assert/strict";
import { MAX_STALL_MS } from "../cluster.js";
import { publishRandomWorkflow } from "../random-workflow.js";
import { runInstances } from "../users.js";
import { below, DAY_MS, HOUR_MS, nowMs, pick } from "../virtual-time.js";

const ALLOWANCES = {
  // A stalled worker can send a while after its debit, so what it sends counts for that much less than a day.
  requests: { event: "request", limit: "scopeRequestsPerDay", spanMs: DAY_MS - 4 * MAX_STALL_MS },
  // Mail also waits in the outbox while the server is down. A repeat of a letter is not debited again.
  emails: {
    event: "letter",
    limit: "emailsPerDay",
    spanMs: DAY_MS - 2 * HOUR_MS,
    identify: ({ id, address }) => `${id} ${address}`,
    // Each of these stands on an invitation that was debited, which notices.js checks.
    isFree: ({ subject }) => /^(Decided|Done|Expired|Cancelled|Reassigned): /.test(subject),
  },
};

function debited(scope, allowance) {
  const buckets = scope.ledgers.flatMap((ledger) => ledger[allowance]);
  return buckets.reduce((sum, [lastUseMs, amount]) => sum + (lastUseMs + DAY_MS > nowMs() ? amount : 0), 0);
}

export function invariants(world) {
  for (const [allowance, { event, limit, spanMs, isFree, identify = (each) => each }] of Object.entries(ALLOWANCES)) {
    const seen = new Set();
    const timesByScope = new Map();
    world.on(event, (arrival) => {
      const { scope } = arrival;
      if (scope.isDoomed || isFree?.(arrival) || seen.has(identify(arrival))) return;
      seen.add(identify(arrival));
      const recent = [...(timesByScope.get(scope) ?? []), nowMs()].filter((atMs) => atMs > nowMs() - spanMs);
      timesByScope.set(scope, recent);
      assert.ok(recent.length <= scope.limits[limit], `${scope.id} has exceeded its quota of ${allowance}`);
      assert.ok(
        recent.length <= debited(scope, allowance),
        `A ${event} of ${scope.id} left before its debit was stored`,
      );
    });
  }
}

/** Instances compete for a few requests a day, and resume unaided until they are done. */
export async function scenario(world, { isBrief }) {
  const scope = await world.createScope({ scopeRequestsPerDay: pick(isBrief ? [1, 2] : [3, 6]) });
  const plan = await publishRandomWorkflow(scope, isBrief ? 1 : undefined);
  return () => runInstances(scope, plan, isBrief ? 2 : 2 + below(2));
}
