// The instance that some events call for, before anything is read or stored.
import { fromJson, toJson } from "../../base/json.ts";
import { readEvent } from "../../engine/events/filters.ts";
import { type NewInstance, newDraft } from "../../kernel/instance/create.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { inheritMasking } from "../../kernel/instance/masked-values.ts";
import type { Lineage } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { CloudEvent } from "../../language/cloud-event.ts";
import { LIFECYCLE_PREFIX, type Traits } from "../../language/traits.ts";
import type { ScopeId } from "../../storage/store.ts";
import { quietness } from "../chains/chains.ts";
import { eventFields } from "../events/offering.ts";
import type { Trigger } from "../events/routing.ts";
import { type Accepted, type Authorship, startedId } from "../events/rows.ts";

/** A start on a subject, before it is made. `type` and `atMs` are those of its event. */
export interface ProposedStart extends Pick<Traits, "perSubject" | "echoLoop"> {
  id: string;
  workflow: string;
  subject: string;
  lineage: Lineage;
  type: string;
  atMs: number;
  /** Who made the change, if the event is a watch's. */
  by?: Authorship["by"];
}

/** What a guard changes about the new instance: its place on its subject, and anything else in its first commit. */
export interface StartTerms {
  place?: Pick<NewInstance, "line" | "sharesSubject">;
  prepare?(draft: Draft): void;
}

export interface StartGuard {
  /** The event is stored, so the guard may store what it learns from it. */
  judge(scope: ScopeId, start: ProposedStart): Promise<StartTerms>;
  /** For an event that may yet prove to be a repeat. It stores nothing, and gives undefined if it would have to. */
  glance(scope: ScopeId, start: ProposedStart): Promise<StartTerms | undefined>;
}

/** One start that an event calls for. */
export interface Wanted {
  trigger: Trigger;
  /** The event's id in storage. */
  eventId: string;
  accepted: Accepted;
}

/** `texts` are the events of the instance's input, and `hidden` is what it must mask. */
export function planStart({ trigger, eventId, accepted }: Wanted, texts: readonly string[], hidden: string[]) {
  const { workflow, version, inheritedFrom } = trigger;
  const { origin, atMs, authorship } = accepted;
  // A watch promises that no change is lost, so a change to a busy item waits for its turn.
  const { schedule: { read = "envelope" } = {}, perSubject = authorship ? "queue" : "skip", echoLoop } = version.traits;
  const { type, source, id: givenId }: CloudEvent = fromJson(accepted.event);
  const event = { id: givenId, source, type };
  const id = startedId(workflow, eventId, accepted);
  const events: CloudEvent[] = texts.map((text) => fromJson(text));
  const subject = events.find((each) => each.subject !== undefined)?.subject;
  const [lineage, by] = [origin?.lineage ?? [], authorship?.by];
  const proposed: ProposedStart | undefined =
    subject === undefined ? undefined : { id, workflow, subject, lineage, type, atMs, perSubject, echoLoop, by };
  const given: NewInstance = {
    id,
    input: toJson(events.map((each) => readEvent(each, read))),
    subject,
    lineage,
    sharesSubject: perSubject === "parallel",
    line: perSubject === "queue" && subject !== undefined ? "waiting" : undefined,
    cause: { event },
  };
  return {
    id,
    event,
    proposed,
    queues: ({ place }: StartTerms = {}) => (place?.line ?? given.line) !== undefined,
    draft(scope: Scope, { place, prepare }: StartTerms, nowMs: number): Draft {
      const draft = newDraft(scope, { ...version, name: workflow, inheritedFrom }, { ...given, ...place }, nowMs);
      inheritMasking(draft, { hidden, isSealed: hidden.length > 0 });
      eventFields.set(draft, { startedBy: eventId });
      quietness.set(draft, { isQuiet: type.startsWith(LIFECYCLE_PREFIX) || origin?.isQuiet });
      prepare?.(draft);
      return draft;
    },
  };
}
