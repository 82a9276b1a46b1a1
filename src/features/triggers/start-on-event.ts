import { fromJson } from "../../base/json.ts";
import type { StartFilter } from "../../engine/events/routing.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import { Blocked, unlessGone } from "../../kernel/commit/instances.ts";
import { receiptRow, subjectId, subjectRow } from "../../kernel/commit/rows.ts";
import type { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { CloudEvent } from "../../language/cloud-event.ts";
import { untilOf } from "../../language/model/events.ts";
import { LIFECYCLE_PREFIX } from "../../language/traits.ts";
import type { Storage } from "../../storage/storage.ts";
import type { CountRecursion } from "../chains/chains.ts";
import type { StartWithEvent } from "../events/at-once.ts";
import type { StartOnEvent } from "../events/delivery.ts";
import { hiddenIn } from "../events/rows.ts";
import { addToPendingStart } from "./pending-start.ts";
import { planStart, type StartGuard, type Wanted } from "./planned-start.ts";
import { advanceSubjectQueue } from "./subject-queue.ts";

export interface TriggerNeeds extends Pick<Storage, "rows" | "clock">, Pick<Kernel, "instances" | "executor"> {
  filterJobs: MeteredJobs;
  countRecursion: CountRecursion;
  startGuard: StartGuard;
}

const needsSeveral = (on: StartFilter) => ("all" in on && on.all.length > 1) || untilOf(on) !== undefined;

/** Tells an instance's history that a start was skipped, once. Gives the instance, unless it had been told before. */
async function recordSkip(
  instances: Instances,
  scope: Scope,
  id: string,
  startId: string,
  details: (instance: Instance) => object | undefined,
) {
  try {
    return await instances.update(scope, id, (draft) => {
      const told = details(draft.instance);
      if (told === undefined) return;
      draft.record("start.skipped", told);
      draft.also.push({ type: receiptRow, id: `${id}|skipped-${startId}`, after: null });
    });
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    return undefined;
  }
}

async function start(
  needs: TriggerNeeds,
  scope: Scope,
  wanted: Wanted,
  texts: string[],
  hidden: string[],
): Promise<void> {
  const { rows, clock, instances, executor, countRecursion, startGuard } = needs;
  const { workflow } = wanted.trigger;
  const { origin } = wanted.accepted;
  const { id, event, proposed, queues, draft } = planStart(wanted, texts, hidden);

  const message = origin && (await countRecursion(scope.id, origin.lineage, { workflow, id }));
  if (origin && message) {
    await unlessGone(recordSkip(instances, scope, origin.instance, id, () => ({ event, message })));
    return;
  }
  const terms = proposed ? await startGuard.judge(scope.id, proposed) : {};
  for (;;) {
    const { kind } = await executor.create(draft(scope, terms, clock.nowMs()));
    if (proposed === undefined) return;
    const subject = subjectId(workflow, proposed.subject);
    if (queues(terms)) return advanceSubjectQueue(needs, scope, subject);
    if (kind !== "blocked") return;
    // If the subject has come free meanwhile, the start is tried again.
    const holder = await rows.read(scope.id, subjectRow, subject);
    if (holder === undefined) continue;
    const told = await recordSkip(instances, scope, holder.value, id, (each) =>
      isFinal(each) ? undefined : { event },
    );
    if (told === undefined || !isFinal(told)) return;
  }
}

export function startingOnEvents(needs: TriggerNeeds): StartOnEvent {
  return async (scope, { trigger, group }, eventId, accepted) => {
    const { on, read = "envelope" } = trigger.version.traits.schedule ?? {};
    const { event, origin } = accepted;
    const isOwnLifecycle =
      origin?.workflow === trigger.workflow && fromJson<CloudEvent>(event).type.startsWith(LIFECYCLE_PREFIX);
    if (on === undefined || isOwnLifecycle || accepted.authorship?.workflows.includes(trigger.workflow)) return;
    const begin = (texts: string[], hidden: string[]) =>
      start(needs, scope, { trigger, eventId, accepted }, texts, hidden);
    const hidden = hiddenIn(accepted);
    if (!needsSeveral(on)) return begin([event], hidden);
    await addToPendingStart(
      needs,
      scope,
      { group: `${trigger.workflow}|${group}`, on: { ...on, timeZone: trigger.version.traits.timeZone }, read },
      { id: eventId, event, hidden },
      begin,
    );
  };
}

/** For a start that changes nothing but its own instance. An event from a workflow also counts towards its chain's limit. */
export function startingWithEvents({ clock, executor, startGuard }: TriggerNeeds): StartWithEvent {
  return async (scope, { trigger }, event) => {
    const { id: eventId, after: accepted } = event;
    const on = trigger.version.traits.schedule?.on;
    if (on === undefined || needsSeveral(on) || accepted.origin) return false;
    const plan = planStart({ trigger, eventId, accepted }, [accepted.event], hiddenIn(accepted));
    if (plan.queues()) return false;
    const terms = plan.proposed ? await startGuard.glance(scope.id, plan.proposed) : {};
    if (terms === undefined) return false;
    const draft = plan.draft(scope, terms, clock.nowMs());
    draft.also.push(event);
    return (await executor.create(draft)).kind === "landed";
  };
}
