// Claiming calls. The claim and its debit land in one transaction, before the request leaves: a crash in between
// wastes a request, while any other order could exceed the quota.

import type { Bookmark } from "../../engine/exchange.ts";
import type { Standing } from "../../quota/tree.ts";
import { DAY } from "../../quota/window.ts";
import { abandonCalls } from "./answers.ts";
import { assign } from "./assign.ts";
import type { Draft } from "./draft.ts";
import { suspendAsInternal } from "./lifecycle.ts";
import type { Attempt, Claim, Instance } from "./record.ts";
import { isActive } from "./record.ts";
import { remainingRequests, shortageOfRequests, suspendIfShort } from "./remaining-quota.ts";

/** Keeps one instance from holding all of a worker's sockets and memory. */
const MAX_CALLS_IN_FLIGHT = 100;
/** A call that has outlived this many workers in a row may be what kills them. */
const MAX_EPOCH = 12;

const liveClaims = ({ claims }: Instance, realMs: number) => claims.filter(({ untilRealMs }) => untilRealMs > realMs);

/** The requests that are unanswered, and either unclaimed or claimed by a worker that is lost. */
export function unclaimed(instance: Instance, realMs: number): Bookmark[] {
  if (!isActive(instance)) return [];
  const taken = new Set([...liveClaims(instance, realMs), ...instance.inbox].map(({ bookmark }) => bookmark));
  return instance.bookmarks.filter(({ id, need }) => need.kind === "request" && !taken.has(id));
}

/** The bookmarks of the requests whose hold has not run out. */
export const heldBack = ({ holds = [] }: Instance, nowMs: number) =>
  new Set(holds.flatMap(({ bookmark, untilMs }) => (untilMs === undefined || untilMs > nowMs ? bookmark : [])));

/** Those that a worker could take now. Of branches that need the same token, one asks and the others wait for it. */
export function claimable(instance: Instance, nowMs: number, realMs: number): Bookmark[] {
  const held = heldBack(instance, nowMs);
  const askers = new Map<string | undefined, number>();
  for (const { id, need } of instance.bookmarks.toReversed())
    if (need.kind === "request" && need.cacheKey) askers.set(need.cacheKey, id);
  return unclaimed(instance, realMs)
    .filter(({ id, need }) => need.kind === "request" && !held.has(id) && (askers.get(need.cacheKey) ?? id) === id)
    .slice(0, Math.max(0, MAX_CALLS_IN_FLIGHT - liveClaims(instance, realMs).length));
}

/** Once any of the owner's claims would end before `beforeRealMs`, all of them are extended. */
export function renewClaims(draft: Draft, owner: string, beforeRealMs: number, untilRealMs: number): void {
  const { claims } = draft.instance;
  if (!claims.some((claim) => claim.owner === owner && claim.untilRealMs <= beforeRealMs)) return;
  assign(draft, { claims: claims.map((claim) => (claim.owner === owner ? { ...claim, untilRealMs } : claim)) });
}

export interface Claimant {
  owner: string;
  untilRealMs: number;
  /** The claimable requests that it is able and allowed to send. */
  admitted: readonly Bookmark[];
  /** The sendings whose answers it brings to this commit. The instance has forgotten them by now. */
  answered: readonly Attempt[];
}

/**
 * The count restarts once a claim has ended, as by `resume`. But the owner may still await or hold the answer to an
 * earlier sending, which must not pass for this one's.
 */
function nextEpoch(sendings: readonly Attempt[], bookmark: number, owner: string, earlier: Claim | undefined): number {
  const own = sendings.filter((each) => each.bookmark === bookmark && each.owner === owner);
  return Math.max(earlier?.epoch ?? 0, ...own.map(({ epoch }) => epoch)) + 1;
}

/** Claims as many calls as the quota allows, or suspends the instance. It follows the rules of `Feature.spend`. */
export function claimCalls(draft: Draft, claimant: Claimant, ledger?: Standing): boolean {
  const { owner, untilRealMs, admitted, answered } = claimant;
  const { instance, nowMs } = draft;
  if (admitted.length === 0 || !isActive(instance)) return true;
  const taken = admitted.slice(0, remainingRequests(draft, ledger));
  if (taken.length === 0) return suspendIfShort(draft, ledger && shortageOfRequests(draft, ledger));

  const lost = instance.claims.filter(({ bookmark }) => taken.some(({ id }) => id === bookmark));
  if (lost.some(({ epoch }) => epoch >= MAX_EPOCH)) {
    suspendAsInternal(draft, `${MAX_EPOCH} workers in a row were lost while making one call.`);
    return true;
  }
  abandonCalls(draft, lost, "worker-lost");
  const sendings = [...(instance.abandoned ?? []), ...answered];
  const claims = taken.map(({ id, task, pointer, pass }): Claim => {
    const earlier = lost.find(({ bookmark }) => bookmark === id);
    if (earlier) draft.record("request.repeated", { task, pointer, pass });
    return { bookmark: id, epoch: nextEpoch(sendings, id, owner, earlier), owner, untilRealMs, debitedAtMs: nowMs };
  });
  assign(draft, {
    claims: [...instance.claims, ...claims],
    ledger: { ...instance.ledger, requests: DAY.add(instance.ledger.requests, claims.length, nowMs) },
    usage: { ...instance.usage, requests: instance.usage.requests + claims.length },
  });
  draft.spend("requests", claims.length);
  return true;
}

/** While a driver holds the lease, no other runs a slice of the instance or does its effects. */
export function setLease(draft: Draft, lease: Instance["lease"]): void {
  assign(draft, { lease });
}
