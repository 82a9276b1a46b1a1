// Adds the answers of a batch of tickets to an operation's figures.

import { withFailure } from "./failures.ts";
import { ELSEWHERE, withMember } from "./groups.ts";
import type { Operation, Step } from "./operation.ts";
import { setsGoing } from "./order.ts";
import { withPage } from "./roster.ts";
import { withSetGoing } from "./suspended-again.ts";
import { type Ticket, ticketRow } from "./tickets.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** With those pauses, a busy instance is tried for an hour, and for half a minute in a dry run. */
const maxTries = ({ dryRun }: Operation) => (dryRun ? 8 : 127);

function outcomeOf(operation: Operation, { value: { answer, tries } }: Ticket) {
  return answer?.outcome === "busy" && tries + 1 >= maxTries(operation) ? "failed" : answer?.outcome;
}

function withAnswer(id: string, { after, also }: Step, ticket: Ticket, nowMs: number): Step {
  const { instance, answer: { detail = "", standing = ELSEWHERE } = {} } = ticket.value;
  const outcome = outcomeOf(after, ticket);
  const next = { ...after };
  if (after.dryRun && (outcome === "done" || outcome === "failed"))
    next.groups = withMember(after.groups, instance, standing, outcome === "done" ? null : detail);
  if (outcome === "failed") return withFailure(id, { after: next, also }, { instance, detail });
  if (outcome === "skipped") next.skipped++;
  if (outcome === "done") next.done++;
  return { after: outcome === "done" && setsGoing(after) ? withSetGoing(next, instance, nowMs) : next, also };
}

/** Also deletes the tickets, and puts the instances that were busy at the roster's end. */
export function tallied(id: string, operation: Operation, tickets: readonly Ticket[], nowMs: number): Step {
  const also = tickets.map((before) => ({ type: ticketRow, id: before.id, before }));
  const step = tickets.reduce<Step>((sum, each) => withAnswer(id, sum, each, nowMs), { after: operation, also });
  const busy = tickets.filter((each) => outcomeOf(operation, each) === "busy").map(({ value }) => value);
  const tries = busy[0]?.tries ?? 0;
  const notBeforeMs = nowMs + Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
  return withPage(id, step, { ids: busy.map(({ instance }) => instance), tries: tries + 1, notBeforeMs });
}
