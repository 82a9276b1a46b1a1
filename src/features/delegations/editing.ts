// Every change to a scope's delegations, whether somebody makes it or a time has come.
import { randomBytes } from "node:crypto";
import { Refusal } from "../../base/refusal.ts";
import type { Alongside } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { Delegates } from "./delegates.ts";
import { cycleThrough, hasEnded, isRunning } from "./periods.ts";
import { type Delegation, delegationsRow, type Shift, shiftRow } from "./rows.ts";

const MAX_DELEGATIONS = 1000;
const MAX_NAMED_IN_CYCLE = 10;

type Needs = Pick<Storage, "rows" | "clock">;
type Edit = (present: Delegation[], nowMs: number) => Delegation[];

const timeless = (delegations: Delegation[]) =>
  new Delegates(
    delegations.map(({ user, to }) => ({ user, to })),
    0,
  );

function shiftBetween(stored: Delegation[], edited: Delegation[], nowMs: number): Shift["users"] {
  const kept = new Set(edited);
  // One that began and is gone before any worker noted it has still had work sent its way.
  const known = stored.filter((each) => each.isAnnounced || (!kept.has(each) && (each.fromMs ?? nowMs) <= nowMs));
  const running = edited.filter((each) => isRunning(each, nowMs));
  const [before, after] = [timeless(known), timeless(running)];
  return [...new Set([...known, ...running].map(({ user }) => user))]
    .map((user) => ({ user, before: before.of(user), after: after.of(user) }))
    .filter((each) => each.before !== each.after);
}

/** The latest beginning or end that has passed and is not noted yet. */
function lastTurnMs(stored: Delegation[], nowMs: number): number | undefined {
  const times = stored.flatMap(({ isAnnounced, fromMs, untilMs }) => [isAnnounced ? undefined : fromMs, untilMs]);
  const past = times.flatMap((atMs) => (atMs !== undefined && atMs <= nowMs ? atMs : []));
  return past.length > 0 ? Math.max(...past) : undefined;
}

/** Drops those that have ended and applies `edit`. The same transaction notes whose work has changed hands. */
async function editDelegations({ rows, clock }: Needs, scope: ScopeId, edit: Edit, alongside?: Alongside) {
  await rows.update(
    scope,
    delegationsRow,
    "",
    (stored, also) => {
      const nowMs = clock.nowMs();
      const present = (stored ?? []).filter((each) => !hasEnded(each, nowMs));
      const edited = edit(present, nowMs);
      const atMs = edited === present ? lastTurnMs(stored ?? [], nowMs) : nowMs;
      if (atMs === undefined) return stored;
      const users = shiftBetween(stored ?? [], edited, nowMs);
      const id = `${nowMs}-${randomBytes(4).toString("hex")}`;
      if (users.length > 0) also.push({ type: shiftRow, id, after: { atMs, users, dueAtMs: nowMs } });
      // An empty list stays as a row, because a deletion would not notice a racing change.
      return edited.map((each) => ({ ...each, isAnnounced: isRunning(each, nowMs) }));
    },
    alongside,
  );
}

export const noSuchDelegation = (user: string) => new Refusal("not-found", `${user} has no delegation.`);

export const tendDelegations = (needs: Needs, scope: ScopeId) => editDelegations(needs, scope, (present) => present);

export function putDelegation(needs: Needs, scope: ScopeId, added: Delegation, alongside: Alongside): Promise<void> {
  const edit: Edit = (present, nowMs) => {
    const others = present.filter(({ user }) => user !== added.user);
    const cycle = cycleThrough(added, others, nowMs);
    if (cycle) {
      const named =
        cycle.length > MAX_NAMED_IN_CYCLE ? [...cycle.slice(0, MAX_NAMED_IN_CYCLE - 2), "…", added.user] : cycle;
      throw new Refusal("wrong-state", `The work would go round in a cycle: ${named.join(" to ")}.`);
    }
    if (others.length >= MAX_DELEGATIONS)
      throw new Refusal("no-room", `A scope can have ${MAX_DELEGATIONS} delegations that have not ended.`);
    return [...others, added];
  };
  return editDelegations(needs, scope, edit, alongside);
}

export function deleteDelegation(needs: Needs, scope: ScopeId, user: string, alongside: Alongside): Promise<void> {
  const edit: Edit = (present) => {
    if (!present.some((each) => each.user === user)) throw noSuchDelegation(user);
    return present.filter((each) => each.user !== user);
  };
  return editDelegations(needs, scope, edit, alongside);
}

/** Points the delegations to a leaver at the successor instead. One that would then close a cycle ends. */
export function redirectDelegations(needs: Needs, scope: ScopeId, leaver: string, successor: string): Promise<void> {
  return editDelegations(needs, scope, (present, nowMs) => {
    const kept = present.filter(({ to }) => to !== leaver);
    if (kept.length === present.length) return present;
    for (const { user, fromMs, untilMs } of present.filter(({ to }) => to === leaver)) {
      const redirected = { user, to: successor, fromMs, untilMs };
      if (!cycleThrough(redirected, kept, nowMs)) kept.push(redirected);
    }
    return kept;
  });
}
