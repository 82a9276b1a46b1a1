// When a delegation begins, changes or ends, those who newly hold open work are asked, a page at a time.

import { setTimeout as sleep } from "node:timers/promises";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { READ_LEASE_MS } from "../../storage/leased-reads.ts";
import type { Stored } from "../../storage/rows.ts";
import { type Approval, approvalId } from "../approvals/approval.ts";
import { change } from "../approvals/change.ts";
import type { DecisionNeeds } from "../approvals/decide.ts";
import type { FindNeeds } from "../approvals/find.ts";
import { holders } from "../approvals/holders.ts";
import { listApprovals } from "../approvals/list.ts";
import { Delegates, readDelegates } from "../delegations/delegates.ts";
import { type Shift, shiftRow } from "../delegations/rows.ts";
import { changeOnce, PAGE } from "./once.ts";

type Needs = FindNeeds & DecisionNeeds;

/** A turn that came after the shift was announced to the right person in the first place. */
function turnCameAfter(atMs: number, { openedAtMs, order, decisions }: Approval): boolean {
  const last = order === "serial" ? decisions.at(-1) : undefined;
  return Math.max(openedAtMs, last ? Date.parse(last.at) : 0) > atMs;
}

/** Goes through one page of a user's work, and gives the position of the next. */
async function askNewHolder(needs: Needs, scope: Scope, { id: job, value: shift }: Stored<Shift>) {
  const [first] = shift.users;
  const delegates = await readDelegates(needs.rows, scope.id, needs.clock.nowMs());
  // If the work has changed hands again, a later shift tells of that.
  if (first === undefined || delegates.of(first.user) !== first.after) return undefined;
  const { user, before } = first;
  const earlier = new Delegates([{ user, to: before }], shift.atMs);

  function newHolder(approval: Approval): string | undefined {
    const holder = holders(approval, delegates).get(user);
    return turnCameAfter(shift.atMs, approval) || holder === holders(approval, earlier).get(user) ? undefined : holder;
  }

  function ask(draft: Draft, approval: Approval): Approval | undefined {
    const to = newHolder(approval);
    if (to === undefined) return undefined;
    const owed = [...approval.owed.filter(({ who }) => who !== user), { who: user, why: "asked" as const }];
    return change(draft, approval, { ...approval, owed }, "delegated", { for: user, to });
  }

  const page = await listApprovals(needs, scope.id, { status: "open", concerning: user }, PAGE, shift.position);
  const ids = page.flatMap(({ instance, approval }) =>
    newHolder(approval) ? approvalId(instance, approval.bookmark) : [],
  );
  await Promise.all(ids.map((id) => changeOnce(needs, scope, { job: `${job} ${user}`, id }, ask)));
  return page[PAGE - 1]?.position;
}

export async function tendShift(needs: Needs, scope: Scope, before: Stored<Shift>): Promise<void> {
  // For this long a worker may still read the delegations as they were, and would ask the wrong person.
  if (!before.value.hasBegun) await sleep(READ_LEASE_MS);
  const position = await askNewHolder(needs, scope, before);
  const users = before.value.users.slice(position === undefined ? 1 : 0);
  const after =
    users.length > 0 ? { ...before.value, users, position, hasBegun: true, dueAtMs: needs.clock.nowMs() } : undefined;
  await needs.rows.commitIfUnchanged(scope.id, { type: shiftRow, id: before.id, before, after });
}
