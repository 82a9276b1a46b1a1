// Takes an operation through its stages, a commit at a time.

import { allEnded } from "../../base/promises.ts";
import type { Scope, ScopeSource } from "../../kernel/instance/scope.ts";
import { MINUTE } from "../../quota/window.ts";
import type { Change, RowType, Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { answerTicket, type CommandNeeds } from "./commanding.ts";
import { failureRow } from "./failures.ts";
import { completed, type Operation, operationRow, type Step } from "./operation.ts";
import { countOn, inheritPage, rosterRow } from "./roster.ts";
import { addUpNotes, settled, suspensionNoteRow } from "./suspended-again.ts";
import { tallied } from "./tally.ts";
import { isOpen, type Ticket, ticketsOf, withdrawTickets, withTickets } from "./tickets.ts";

/** After this long, or this many commits, the operation queues up again behind the scope's other work. */
const SPELL_MS = 3000;
const SPELL_COMMITS = 10;
/** The share of the scope's CPU per minute that its moves may use. */
const CPU_SHARE = 0.5;
const DELETED_AT_ONCE = 90;

export interface BulkNeeds extends CommandNeeds, Pick<Storage, "ledgers"> {
  scopes: ScopeSource;
}

/**
 * Gives the CPU that the scope used meanwhile, if the command needs any. That includes the scope's other work, so an
 * operation slows down in a busy scope, and several operations together keep to one share.
 */
async function answerAll(needs: BulkNeeds, scope: Scope, id: string, operation: Operation, open: readonly Ticket[]) {
  const usedMs = async () =>
    operation.version === undefined
      ? 0
      : (await needs.ledgers.read(scope.id)).hours.reduce((sum, { cpuMs }) => sum + cpuMs, 0);
  const beforeMs = await usedMs();
  await allEnded(open.map((ticket) => answerTicket(needs, scope, id, operation, ticket)));
  return Math.max(0, (await usedMs()) - beforeMs);
}

/** Answers the tickets that are out, counts the answers, and gives out the next. */
async function worked(needs: BulkNeeds, scope: Scope, id: string, operation: Operation): Promise<Step> {
  const { rows, clock } = needs;
  if (operation.cancelled) await withdrawTickets(rows, scope.id, id);
  let tickets = await ticketsOf(rows, scope.id, id);
  let cpuMs = 0;
  if (tickets.some(isOpen)) {
    cpuMs = await answerAll(needs, scope, id, operation, tickets.filter(isOpen));
    tickets = await ticketsOf(rows, scope.id, id);
  }
  if (tickets.some(isOpen)) return { after: operation };

  const nowMs = clock.nowMs();
  const { after, also } = tallied(id, { ...operation, cpu: MINUTE.add(operation.cpu, cpuMs, nowMs) }, tickets, nowMs);
  if (after.cancelled) return { after: completed(after, nowMs), also };
  if (after.roster.page === after.roster.pages)
    return { after: after.setGoing ? { ...after, stage: "settling" } : completed(after, nowMs), also };
  const roomAtMs = MINUTE.roomAtMs(after.cpu, scope.limits.scopeCpuMsPerMinute * CPU_SHARE, nowMs) ?? nowMs;
  if (roomAtMs > nowMs) return { after: { ...after, dueAtMs: roomAtMs }, also };
  return withTickets(rows, scope.id, id, { after, also }, nowMs);
}

async function nextStep(needs: BulkNeeds, scope: Scope, { id, value }: Stored<Operation>): Promise<Step> {
  const { rows, instances, clock } = needs;
  if (value.stage === "working") return worked(needs, scope, id, value);
  if (value.stage === "settling") return { after: await settled(instances, scope.id, value, clock.nowMs()) };
  return value.inherited?.page ? inheritPage(instances, scope.id, id, value) : countOn(rows, scope.id, id, value);
}

/** Works on the operation for a spell, or until it has to wait. */
export async function advance(needs: BulkNeeds, scope: Scope, stored: Stored<Operation>): Promise<void> {
  const { rows, clock } = needs;
  const {
    id,
    value: { dueAtMs },
  } = stored;
  const untilRealMs = Date.now() + SPELL_MS;
  let before: Stored<Operation> | undefined = await addUpNotes(rows, scope.id, stored);
  // The due time stays as it is during a spell, so that no other worker is called to the operation meanwhile.
  for (let commits = 1; before?.value.dueAtMs === dueAtMs && before.value.stage !== "completed"; commits++) {
    const { after, also } = await nextStep(needs, scope, before);
    const yields = after.dueAtMs === dueAtMs && (commits >= SPELL_COMMITS || Date.now() > untilRealMs);
    const next = yields ? { ...after, dueAtMs: Math.max(clock.nowMs(), dueAtMs + 1) } : after;
    const change: Change<Operation> = { type: operationRow, id, before, after: next };
    const result = await rows.commitIfUnchanged(scope.id, change, { also });
    if (result.kind === "blocked") throw new Error(`The row ${result.key} is not as its operation left it`);
    before = (result.kind === "landed" && result.stored) || (await rows.read(scope.id, operationRow, id));
  }
}

/** Deletes some of the operation's other rows, and its own once there are none. */
async function forget({ rows, clock }: BulkNeeds, scope: ScopeId, before: Stored<Operation>): Promise<void> {
  const own = { type: operationRow, id: before.id, before };
  for (const type of [rosterRow, failureRow, suspensionNoteRow] as RowType<unknown>[]) {
    const found = await rows.list(scope, type, { under: `${before.id}|`, limit: DELETED_AT_ONCE });
    if (found.length === 0) continue;
    const after = { ...before.value, dueAtMs: Math.max(clock.nowMs(), before.value.dueAtMs + 1) };
    const also = found.map((row) => ({ type, id: row.id, before: row }));
    await rows.commitIfUnchanged(scope, { ...own, after }, { also });
    return;
  }
  await rows.commitIfUnchanged(scope, own);
}

export async function tendOperation(needs: BulkNeeds, scopeId: ScopeId, stored: Stored<Operation>): Promise<void> {
  const scope = await needs.scopes.getFresh(scopeId);
  if (scope === undefined) return;
  await (stored.value.stage === "completed" ? forget(needs, scopeId, stored) : advance(needs, scope, stored));
}
