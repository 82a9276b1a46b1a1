// A ticket permits one command to one instance, and is answered in the command's own transaction. Only one answer can
// land, so no crash, second worker or cancellation can get an instance commanded twice, or commanded and not counted.

import { z } from "zod";
import { allEnded } from "../../base/promises.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Change, RowType, Stored } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { standing } from "./groups.ts";
import { numberedId, type Step } from "./operation.ts";
import { rosterRow } from "./roster.ts";

/** How many instances are commanded at once, and so how often the figures move. */
const BATCH = 20;

const answer = z.object({
  outcome: z.enum(["done", "failed", "skipped", "busy", "withdrawn"]),
  /** Why it failed or was busy. */
  detail: z.string().optional(),
  /** In a dry run. */
  standing: standing.optional(),
});
export type Answer = z.infer<typeof answer>;

const ticket = z.object({ instance: z.string(), tries: z.number(), answer: answer.optional() });
export type Ticket = Stored<z.infer<typeof ticket>>;

export const ticketRow: RowType<Ticket["value"]> = { prefix: "ticket", schema: ticket };

export const ticketsOf = (rows: RowStore, scope: ScopeId, id: string) =>
  rows.list(scope, ticketRow, { under: `${id}|`, limit: BATCH });

export const isOpen = ({ value }: Ticket) => value.answer === undefined;

export const answered = (before: Ticket, given: Answer): Change<Ticket["value"]> => ({
  type: ticketRow,
  id: before.id,
  before,
  after: { ...before.value, answer: given },
});

/** Once this returns, each ticket has an answer: this one, or that of a command that came first. */
export async function withdrawTickets(rows: RowStore, scope: ScopeId, id: string): Promise<void> {
  const open = (await ticketsOf(rows, scope, id)).filter(isOpen);
  await allEnded(open.map((each) => rows.commitIfUnchanged(scope, answered(each, { outcome: "withdrawn" }))));
}

/** Moves the next instances from the roster to tickets, or else waits until they may be tried again. */
export async function withTickets(
  rows: RowStore,
  scope: ScopeId,
  id: string,
  step: Step,
  nowMs: number,
): Promise<Step> {
  const { after, also = [] } = step;
  const { pages, page, offset } = after.roster;
  const before = await rows.read(scope, rosterRow, numberedId(id, page));
  // Either this very commit adds the page, or another worker is ahead and this commit will be refused.
  if (before === undefined) return step;
  const { ids, tries, notBeforeMs } = before.value;
  if (notBeforeMs > nowMs) return { after: { ...after, dueAtMs: notBeforeMs }, also };
  const tickets = ids.slice(offset, offset + BATCH).map((instance, index) => ({
    type: ticketRow,
    id: numberedId(before.id, offset + index),
    after: { instance, tries },
  }));
  // These are among the tickets that it counts, so another worker is ahead. A transaction may name a row only once.
  if (also.some(({ type, id }) => type === ticketRow && id === tickets[0]?.id)) return step;
  if (offset + BATCH < ids.length)
    return { after: { ...after, roster: { pages, page, offset: offset + BATCH } }, also: [...also, ...tickets] };
  // A dry run keeps its roster for the operation that confirms it.
  const spent = after.dryRun ? [] : [{ type: rosterRow, id: before.id, before }];
  return { after: { ...after, roster: { pages, page: page + 1, offset: 0 } }, also: [...also, ...tickets, ...spent] };
}
