// A snapshot that cannot be read is put aside, and a stand-in takes its place. The stand-in can be shown, suspended and
// cancelled like any instance, and keeps the inputs that arrive meanwhile.

import { assign } from "./assign.ts";
import { blankInstance } from "./create.ts";
import type { Draft } from "./draft.ts";
import { maskSecrets } from "./masked-values.ts";
import type { Instance } from "./record.ts";
import type { Summary } from "./view.ts";

export function standInFor(
  summary: Summary,
  found: Pick<Instance, "line" | "sharesSubject" | "indexed" | "group">,
): Instance {
  const { id, workflow, subject, status, usage, createdAt } = summary;
  const traits = { secrets: [], hearsLifecycle: false, isSealed: true };
  return {
    ...blankInstance({ ...workflow, namespace: "", definition: "", traits }, id, Date.parse(createdAt)),
    ...found,
    subject: subject ?? undefined,
    labels: summary.labels,
    parentId: summary.parent ?? undefined,
    status,
    usage,
    // What arrives meanwhile may hold a secret.
    isSealed: true,
    isStandIn: true,
  };
}

/** Turns the draft of a stand-in into the real instance, with all that has happened to the stand-in since. */
export function takeOverFromStandIn(draft: Draft, real: Instance): void {
  const standIn = { ...draft.instance };
  assign(draft, {
    ...real,
    status: standIn.status,
    suspension: standIn.suspension,
    subject: standIn.subject,
    sharesSubject: standIn.sharesSubject,
    line: standIn.line,
    inbox: [...real.inbox, ...standIn.inbox],
    blobs: { ...standIn.blobs, ...real.blobs },
    history: { ...real.history, tail: real.history.tail + standIn.history.tail },
    isSealed: real.isSealed || standIn.hidden.length > 0 || undefined,
    outbox: [],
    effects: real.effects + standIn.effects,
    // These are the index rows that exist. Any that are missing follow, a transaction at a time.
    indexed: standIn.indexed,
    group: standIn.group,
    lease: undefined,
    isStandIn: undefined,
  });
  maskSecrets(draft, standIn.hidden);
  draft.enqueueEffect(...[...real.outbox, ...standIn.outbox].map(({ effect }) => effect));
}
