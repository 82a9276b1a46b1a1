import { randomUUID } from "node:crypto";
import { startTrace } from "../../base/telemetry.ts";
import type { Traits } from "../../language/traits.ts";
import { packText } from "../../sandbox/protocol.ts";
import type { ScopeId } from "../../storage/store.ts";
import { assign } from "./assign.ts";
import { Draft } from "./draft.ts";
import type { Instance } from "./record.ts";
import type { Scope } from "./scope.ts";

/** The version of a workflow that an instance runs. */
export interface Runnable {
  name: string;
  namespace: string;
  version: string;
  definition: string;
  /** The ancestor that published it, unless the scope itself did. */
  inheritedFrom?: ScopeId;
  traits: Pick<Traits, "secrets" | "retention" | "hearsLifecycle" | "isSealed">;
}

type Given = "subject" | "sharesSubject" | "line" | "lineage" | "startHash" | "labels" | "parentId";

export interface NewInstance extends Partial<Pick<Instance, Given>> {
  id: string;
  /** JSON text. */
  input: string;
  /** Why it starts. This goes into the first entry of its history. */
  cause?: object;
}

export function workflowOf({
  traits,
  name,
  namespace,
  version,
  definition,
  inheritedFrom,
}: Runnable): Instance["workflow"] {
  const { secrets, retention, hearsLifecycle } = traits;
  return { name, namespace, version, definition, inheritedFrom, secrets, retention, hearsLifecycle };
}

/** An instance that has not run yet. */
export function blankInstance(workflow: Runnable, id: string, nowMs: number): Instance {
  return {
    id,
    workflow: workflowOf(workflow),
    startHash: "",
    seed: randomUUID(),
    status: "pending",
    createdAtMs: nowMs,
    updatedAtMs: nowMs,
    input: { json: "null" },
    bookmarks: [],
    inbox: [],
    unconsumed: 0,
    outbox: [],
    effects: 0,
    indexed: {},
    unloaded: false,
    claims: [],
    pausedMs: 0,
    ledger: { requests: [], cpu: [] },
    usage: { requests: 0, cpuMs: 0 },
    history: { paged: 0, tail: "" },
    trail: { states: "", turns: [] },
    blobs: {},
    hidden: [],
    lineage: [],
  };
}

export function newDraft(
  scope: Scope,
  workflow: Runnable,
  { cause, input, ...given }: NewInstance,
  nowMs: number,
): Draft {
  const draft = new Draft(scope, blankInstance(workflow, given.id, nowMs), nowMs);
  assign(draft, {
    startLabels: given.labels,
    ...given,
    isSealed: workflow.traits.isSealed || undefined,
    input: packText(input, draft.texts),
    trace: startTrace(scope.id, draft.instance),
  });
  draft.record("instance.created", cause);
  return draft;
}
