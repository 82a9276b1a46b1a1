// Gives an operation's command to the instance of one ticket.

import { logProblem } from "../../base/log.ts";
import { Refusal } from "../../base/refusal.ts";
import { Blocked, subjectBusy } from "../../kernel/commit/instances.ts";
import { subjectId, subjectRow } from "../../kernel/commit/rows.ts";
import { isPassing } from "../../kernel/execute/stepper.ts";
import { Draft } from "../../kernel/instance/draft.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { NoSuchScope, type Scope } from "../../kernel/instance/scope.ts";
import { summaryOf } from "../../kernel/instance/view.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { Superseded } from "../../storage/codec.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { Storage } from "../../storage/storage.ts";
import { type MendNeeds, retryWith } from "../mending/mend.ts";
import { standingOf } from "../migration/standing.ts";
import type { MigrateDraft, Migrated } from "../migration/target.ts";
import { type Standing, standingAt, withLeftOut } from "./groups.ts";
import { appliesTo, type Order, setsGoing } from "./order.ts";
import { markSetGoing } from "./suspended-again.ts";
import { type Answer, answered, type Ticket } from "./tickets.ts";

const MAX_DETAIL_LENGTH = 1000;

export interface CommandNeeds extends MendNeeds, Pick<Storage, "rows" | "clock">, Pick<Kernel, "commands"> {}

/** Ends an update of an instance without committing anything. */
class NoLongerMatches extends Error {}

async function command(needs: CommandNeeds, order: Order, draft: Draft): Promise<unknown> {
  const { action, version, mapping, context, by, reason, authority = draft.scope.id } = order;
  if (!appliesTo(order, summaryOf(draft.instance))) throw new NoLongerMatches();
  if (version === undefined) return action !== "migrate" && needs.commands.apply(draft, action, { by, reason });
  // One instance's retry takes its context as a value, and an operation's is an expression that goes with the move.
  const migrateDraft: MigrateDraft = (moving, target, given) =>
    needs.migrateDraft(moving, { ...target, context }, given, authority);
  return action === "retry"
    ? retryWith({ ...needs, migrateDraft }, draft, { version, mapping }, { by, reason }, authority)
    : migrateDraft(draft, { version, mapping }, { by, reason }, authority);
}

/** Works on a draft that is thrown away. Gives the move, if the command made one. */
async function rehearse(needs: CommandNeeds, scope: Scope, order: Order, instance: Instance) {
  const { workflow, subject, sharesSubject, line } = instance;
  const moves: Migrated[] = [];
  const migrateDraft: MigrateDraft = async (...given) => {
    const move = await needs.migrateDraft(...given);
    moves.push(move);
    return move;
  };
  await command({ ...needs, migrateDraft }, order, new Draft(scope, instance, needs.clock.nowMs()));
  // A real retry would learn this from its commit.
  const takesSubject = order.action === "retry" && subject !== undefined && !sharesSubject && line !== "waiting";
  if (takesSubject && (await needs.rows.read(scope.id, subjectRow, subjectId(workflow.name, subject))))
    throw subjectBusy(instance);
  return moves[0];
}

function answerTo(error: unknown, scope: Scope, instance: string): Answer {
  if (isPassing(error) || error instanceof NoSuchScope) throw error;
  if (error instanceof NoLongerMatches) return { outcome: "skipped" };
  // The usual cause of `Blocked` is that the ticket has an answer already, and then this one is refused too.
  if (error instanceof Blocked || error instanceof Superseded)
    return { outcome: "busy", detail: "The instance kept changing." };
  // Trying to read it has had it quarantined, and its stand-in takes commands.
  if (error instanceof Unreadable) return { outcome: "busy", detail: "The instance cannot be read." };
  if (error instanceof Refusal) {
    if (error.code === "gone" || error.code === "not-found") return { outcome: "skipped" };
    return { outcome: error.status === 429 ? "busy" : "failed", detail: error.message.slice(0, MAX_DETAIL_LENGTH) };
  }
  // One broken instance must not hold up the rest.
  logProblem("command-failed", { scope: scope.id, instance }, error);
  return { outcome: "failed", detail: "The command failed unexpectedly. The fault is Weir's, and is in its log." };
}

export async function answerTicket(needs: CommandNeeds, scope: Scope, id: string, order: Order, ticket: Ticket) {
  const { instance } = ticket.value;
  let standing: Standing | undefined;
  let answer: Answer = { outcome: "done" };
  try {
    if (!order.dryRun) {
      await needs.instances.update(scope, instance, async (draft) => {
        await command(needs, order, draft);
        if (setsGoing(order)) markSetGoing(draft, id);
        draft.also.push(answered(ticket, answer));
      });
      return;
    }
    const found = await needs.instances.get(scope.id, instance);
    standing = standingAt(found.workflow, standingOf(found));
    const move = await rehearse(needs, scope, order, found);
    if (move) standing = withLeftOut(standing, move);
  } catch (error) {
    answer = answerTo(error, scope, instance);
  }
  await needs.rows.commitIfUnchanged(scope.id, answered(ticket, { ...answer, standing }));
}
