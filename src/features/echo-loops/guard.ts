// Puts the verdict on an event into the instance that it starts. Whatever the verdict, the event gets its instance.
import { KeyedLock } from "../../base/promises.ts";
import { isoTime } from "../../base/time.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import { subjectId, subjectQueueRow, subjectRow } from "../../kernel/commit/rows.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { suspend } from "../../kernel/instance/lifecycle.ts";
import { maskFor } from "../../kernel/instance/masking.ts";
import { isAboutChange } from "../../language/updates.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Clock } from "../../storage/clock.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { ProposedStart, StartGuard, StartTerms } from "../triggers/planned-start.ts";
import { streakRow } from "./rows.ts";
import { type Judgement, judge, type Update } from "./streak.ts";
import { Updates } from "./updates.ts";
import { echoFields } from "./watch.ts";

/** For this long after a pause, the starts that it held back may still be running one after the other. */
const CATCH_UP_MS = 5 * MINUTE_MS;
/** Workers' clocks differ, so the update behind an event may bear a slightly later time. */
const CLOCK_SLACK_MS = 2000;

interface Needs {
  rows: RowStore;
  clock: Pick<Clock, "nowMs">;
  instances: Pick<Instances, "load">;
}

type Ruling = { isStopped?: true; delayUntilMs?: number };

/** The instance that has the subject or is next to have it, if there is one: until when it was delayed. */
async function holderOf({ rows, instances }: Needs, scope: ScopeId, subject: string) {
  const row =
    (await rows.read(scope, subjectRow, subject)) ??
    (await rows.list(scope, subjectQueueRow, { under: `${subject}|`, limit: 1 }))[0];
  const holder = row && (await instances.load(scope, row.value))?.value;
  if (holder === undefined || holder.status === "gone") return undefined;
  return { delayedUntilMs: echoFields.of(holder).delay?.untilMs ?? Number.NEGATIVE_INFINITY };
}

async function rule(
  needs: Needs & { lock: KeyedLock },
  scope: ScopeId,
  start: ProposedStart,
  last: Update,
): Promise<Ruling> {
  const { rows, clock, lock } = needs;
  const { atMs, perSubject } = start;
  const subject = subjectId(start.workflow, start.subject);
  // An event that is skipped is no round. But one that only a delay would cause to be skipped must queue instead.
  const holder = perSubject === "skip" ? await holderOf(needs, scope, subject) : undefined;
  if (holder && atMs > holder.delayedUntilMs + CATCH_UP_MS) return {};

  let verdict = "run" as Judgement["verdict"];
  const { after } = await lock.run(`${scope} ${subject}`, () =>
    rows.update(scope, streakRow, subject, (present) => {
      const judgement = judge(present, last, { acceptedAtMs: atMs, nowMs: clock.nowMs() });
      verdict = judgement.verdict;
      return judgement.streak;
    }),
  );
  if (verdict === "stop") return { isStopped: true };
  return { delayUntilMs: verdict === "delay" ? after?.pause?.untilMs : holder?.delayedUntilMs };
}

function delay(draft: Draft, untilMs: number): void {
  const isOver = untilMs <= draft.nowMs;
  echoFields.set(draft, { delay: { untilMs, isOver } });
  const message = "Events keep following this workflow's updates. It waits to see whether they are echoes.";
  if (!isOver) draft.record("start.delayed", { until: isoTime(untilMs), message });
}

function stop(draft: Draft, { workflow, type, subject }: ProposedStart): void {
  const mask = maskFor(draft.instance);
  const message = [
    `"${workflow}" is in a loop on the subject "${mask(subject)}": each update that it makes comes back as the event "${mask(type)}", which starts it again.`,
    "Publish a version that skips its own changes, and cancel this instance.",
    "If the loop is meant, resume this instance, and set document.metadata.echoLoop to `allow`.",
  ].join(" ");
  suspend(draft, { reason: "echo-loop", message, resumableAtMs: draft.nowMs });
}

/** A workflow that starts itself with `emit` is bounded by the limits on chains. */
const isExempt = ({ workflow, echoLoop, lineage, by }: ProposedStart) =>
  echoLoop === "allow" || by === "person" || lineage.some((each) => each.workflow === workflow);

function termsOf(start: ProposedStart, { isStopped, delayUntilMs }: Ruling = {}): StartTerms {
  const { workflow, id: run, type, perSubject, by } = start;
  const queues = perSubject !== "parallel" && (isStopped || delayUntilMs !== undefined);
  return {
    // A stopped instance stands aside, so that a real change to the item still starts the workflow.
    place: { ...(queues && { line: "waiting" }), ...(isStopped && { sharesSubject: true }) },
    prepare(draft) {
      const skipsOwnChanges = by === "app" || undefined;
      echoFields.set(draft, { watched: { workflow, run, isAboutChange: isAboutChange(type), skipsOwnChanges } });
      if (isStopped) stop(draft, start);
      else if (delayUntilMs !== undefined) delay(draft, delayUntilMs);
    },
  };
}

export function guardingStarts(needs: Needs): StartGuard {
  // The events of a burst on one subject all write one row.
  const lock = new KeyedLock();
  const updates = new Updates(needs.rows);
  const lastUpdate = (scope: ScopeId, { workflow, subject, atMs }: ProposedStart) =>
    updates.findLast(scope, workflow, subject, atMs + CLOCK_SLACK_MS);
  return {
    async judge(scope, start) {
      if (isExempt(start)) return {};
      const last = await lastUpdate(scope, start);
      return termsOf(start, last && (await rule({ ...needs, lock }, scope, start, last)));
    },
    async glance(scope, start) {
      if (isExempt(start)) return {};
      return (await lastUpdate(scope, start)) ? undefined : termsOf(start);
    },
  };
}
