// Moves notices to the outbox, a page at a time. Each page leaves its row in the same transaction, so it goes once.

import type { Scope, ScopeSource } from "../../../kernel/instance/scope.ts";
import { allowedBy } from "../../../quota/allowances.ts";
import { MINUTE_MS } from "../../../quota/window.ts";
import type { Stored } from "../../../storage/rows.ts";
import type { CanMail } from "../../mail/can-mail.ts";
import { composedMail } from "../../mail/outbox.ts";
import { approvalId } from "../approval.ts";
import type { FindNeeds } from "../find.ts";
import { type About, TOPIC } from "./about.ts";
import { placesIn, seatSet } from "./asked.ts";
import { findIfKept } from "./compose.ts";
import { type Notices, noticesRow } from "./rows.ts";

const PAGE = 100;
const WAIT_FOR_QUOTA_MS = 15 * MINUTE_MS;

export interface NoticeNeeds extends FindNeeds {
  scopes: ScopeSource;
  canMail: CanMail;
}

/** Results come last and one at a time, because each may have to wait for quota. */
function nextPage({ instance, pending }: Notices): { abouts: About[]; left: Notices["pending"] } {
  const abouts: About[] = [];
  const left: Notices["pending"] = [];
  const hasOnlyResults = pending.every(({ why }) => why === "result");
  for (const each of pending) {
    const approval = approvalId(instance, each.bookmark);
    const room = (each.why === "result" ? Number(hasOnlyResults) : PAGE) - abouts.length;
    if (room <= 0) left.push(each);
    else if (each.why === "result") abouts.push({ why: "result", approval });
    else if (each.why === "relieved") abouts.push({ why: "relieved", approval, seat: each.seat });
    else {
      const places = placesIn(each.seats);
      abouts.push(...places.slice(0, room).map((place) => ({ why: "closed" as const, approval, place })));
      if (places.length > room) left.push({ ...each, seats: seatSet(places.slice(room)) });
    }
  }
  return { abouts, left };
}

export async function queueNotices(needs: NoticeNeeds, scope: Scope, before: Stored<Notices>): Promise<void> {
  const { rows, clock, scopes, canMail } = needs;
  const { instance, workflow, pending, dueAtMs } = before.value;
  const nowMs = clock.nowMs();
  const leaving = (left: Notices["pending"], atMs = Math.max(nowMs, dueAtMs + 1)) => ({
    type: noticesRow,
    id: before.id,
    before,
    after: left.length > 0 ? { ...before.value, pending: left, dueAtMs: atMs } : undefined,
  });
  const { abouts, left } = nextPage(before.value);
  const [first] = abouts;
  if (!canMail(scope) || first === undefined) {
    await rows.commitIfUnchanged(scope.id, leaving([]));
    return;
  }
  const { limits } = (first.why === "result" && (await scopes.getFresh(scope.id))) || scope;
  const debit = first.why === "result" ? { workflow, limits: allowedBy(limits), amounts: { emails: 1 } } : undefined;
  const also = [composedMail(TOPIC, abouts, nowMs, instance)];
  if ((await rows.commitIfUnchanged(scope.id, leaving(left), { also, debit })).kind !== "over-quota") return;
  const isWorthWaiting = (await findIfKept(needs, scope.id, first.approval)) !== undefined;
  await rows.commitIfUnchanged(scope.id, leaving(isWorthWaiting ? pending : [], nowMs + WAIT_FOR_QUOTA_MS));
}
