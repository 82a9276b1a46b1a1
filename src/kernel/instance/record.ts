// The stored state of an instance. Code outside this folder can read it, and changes it only through the functions here.

import { z } from "zod";
import { traceRoot } from "../../base/telemetry.ts";
import { type Bookmark, bookmark, workflowError } from "../../engine/exchange.ts";
import { trail } from "../../language/trail.ts";
import { traits } from "../../language/traits.ts";
import { buckets } from "../../quota/window.ts";
import { large, packed, packedMachine } from "../../sandbox/protocol.ts";
import { scopeId } from "../../storage/store.ts";
import { ACTIVE, FINAL, STATUSES, SUSPENSION_REASONS } from "./states.ts";

/** The instances before one, oldest first. Each started the next by `run` or `emit`. */
export const lineage = z.array(z.object({ workflow: z.string(), id: z.string() }));
export type Lineage = z.infer<typeof lineage>;

export const instanceId = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/,
    "An instance id is up to 128 letters, digits, dots, hyphens and underscores, and starts with a letter or digit.",
  );

export const status = z.enum(STATUSES);
export type Status = z.infer<typeof status>;
export type FinalStatus = (typeof FINAL)[number];

export const isActive = (instance: { status: string }) => (ACTIVE as readonly string[]).includes(instance.status);
export const isFinal = (instance: { status: string }) => (FINAL as readonly string[]).includes(instance.status);

export const hasJustEnded = (before: { status: string } | undefined, after: { status: string }) =>
  isFinal(after) && !(before && isFinal(before));

export const suspensionReason = z.enum(SUSPENSION_REASONS);
export type SuspensionReason = z.infer<typeof suspensionReason>;

/** `owner` is one driver on one worker. The deadline is in real time, whatever the test clock says. */
const lease = z.object({ owner: z.string(), untilRealMs: z.number() });

/** Names one sending of one request. Each take-over of the request raises the epoch. */
const attempt = z.object({ bookmark: z.number(), epoch: z.number(), owner: z.string() });
export type Attempt = z.infer<typeof attempt>;

/** A request that is debited, and that its owner is sending. */
const claim = attempt.extend({ untilRealMs: z.number(), debitedAtMs: z.number() });
export type Claim = z.infer<typeof claim>;

/** A request that a feature keeps from leaving, until a time or until the feature sets one. See holds.ts. */
const hold = z.object({
  bookmark: z.number(),
  sinceMs: z.number(),
  untilMs: z.number().optional(),
  /** For the feature: what holds the request, and its place among those that wait. */
  by: z.string().optional(),
  place: z.string().optional(),
});
export type Hold = z.infer<typeof hold>;

/** The other fields belong to the feature that handles this kind. */
const effect = z.looseObject({ kind: z.string() });
export type OutboxEffect = z.infer<typeof effect>;

export const instanceRecord = z.object({
  id: z.string(),
  workflow: z.object({
    name: z.string(),
    namespace: z.string(),
    version: z.string(),
    /** The hash of the definition. */
    definition: z.string(),
    /** The ancestor that published it, unless the scope itself did. */
    inheritedFrom: scopeId.optional(),
    ...traits.pick({ secrets: true, retention: true, hearsLifecycle: true }).shape,
  }),
  subject: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
  /** Those that its start gave. A restart has these again, and works the others out afresh. */
  startLabels: z.record(z.string(), z.string()).optional(),
  /** The instance whose `run` task started it. Formats 1 to 3 did not note that here. */
  parentId: z.string().optional(),
  /** It is about the subject, but does not keep other instances off it. */
  sharesSubject: z.boolean().optional(),
  /** Its place in its subject's queue: behind another instance, or in front with others perhaps behind. */
  line: z.enum(["waiting", "holding"]).optional(),
  /** It was cancelled because its parent faulted, and keeps its state in case the parent is retried. */
  mayGoOn: z.boolean().optional(),
  /** Some `metadata.finally` is still to run, so a cancellation goes through the interpreter. */
  owesFinally: z.boolean().optional(),
  /** It has been told to cancel, and stays live until its `finally` lists have run. */
  cancelling: z
    .object({
      atMs: z.number(),
      by: z.string().optional(),
      reason: z.string().optional(),
      mayGoOn: z.boolean().optional(),
    })
    .optional(),
  lineage,
  /** If an HTTP error with `Retry-After` faulted the instance: the time that the header named. */
  retryAtMs: z.number().optional(),
  /** Its rows and blobs are encrypted. */
  isSealed: z.boolean().optional(),
  /** The secrets and tokens that must be masked wherever its data is shown. */
  hidden: z.array(z.string()),
  /** Which of `hidden` are tokens that a call obtained, by digest and oldest first. `kept` survived the last pruning. */
  tokens: z.object({ digests: z.array(z.string()), kept: z.number() }).optional(),
  /** Tells a repeated start from another one under the same id. */
  startHash: z.string(),
  trace: traceRoot.optional(),
  seed: z.string(),
  status,
  createdAtMs: z.number(),
  updatedAtMs: z.number(),
  ended: z.object({ atMs: z.number(), cleanUpAtMs: z.number() }).optional(),
  input: packed,
  output: packed.optional(),
  error: workflowError.optional(),

  /** The interpreter's state. Absent until the first slice, and again once no `retry` can need it. */
  machine: packedMachine.optional(),
  bookmarks: z.array(bookmark),
  /** Inputs that are accepted and not yet given to the interpreter, oldest first. */
  inbox: z.array(z.object({ kind: z.string(), bookmark: z.number().optional(), value: packed })),
  /** How many events wait inside the machine for a `listen`. */
  unconsumed: z.number(),
  /** Effects that are committed and not yet known to be done, oldest first. One that fails holds back the rest. */
  outbox: z.array(
    z.object({ id: z.number(), effect, failures: z.number().optional(), retryAtMs: z.number().optional() }),
  ),
  /** Taken out of the outbox because the first kept failing. They go back when the suspension ends. */
  heldEffects: z.array(effect).optional(),
  /** How many effects it has had, which numbers the next. */
  effects: z.number(),
  /** The keys of the rows that find it by what it waits for, each with the time since which it has waited. */
  indexed: z.record(z.string(), z.number()),
  /** The range that it is listed and counted in. Missing until an instance of formats 1 to 3 has been indexed. */
  group: z.string().optional(),
  /** More of those rows had to change than fit one transaction. */
  isIndexBehind: z.boolean().optional(),
  /** The last slice stopped between two tasks, with work left. */
  unloaded: z.boolean(),
  claims: z.array(claim),
  holds: z.array(hold).optional(),
  /** The timeouts of tasks whose request is held. They go back among the bookmarks when it is let through. */
  stoppedTimeouts: z.array(bookmark.omit({ need: true }).extend({ leftMs: z.number() })).optional(),
  /** The latest requests that were given up unanswered. An answer that still comes for one goes into the history. */
  abandoned: z.array(attempt).optional(),
  /** Held by a driver that is running slice after slice, or doing effects. */
  lease: lease.optional(),

  suspension: z
    .object({
      reason: suspensionReason,
      message: z.string(),
      atMs: z.number(),
      resumableAtMs: z.number().optional(),
      terminatesAtMs: z.number().optional(),
      /** When to warn that termination is near. */
      warnAtMs: z.number().optional(),
      /** When to see whether `autoResume` can resume it. */
      reviewAtMs: z.number().optional(),
    })
    .optional(),
  /** How long it has been suspended or faulted, in all. Timeouts leave that time out. */
  pausedMs: z.number(),
  /** What it has used in the last 24 hours, and in its whole life. */
  ledger: z.object({ requests: buckets, cpu: buckets }),
  usage: z.object({ requests: z.number(), cpuMs: z.number() }),

  /** `tail` holds the latest entries, as JSON lines. The first `paged` entries are in history rows. */
  history: z.object({ paged: z.number(), tail: z.string() }),
  trail,
  /** How the long lists of an instance with many open branches are stored. See commit/wide-state.ts. */
  wide: z
    .object({
      fields: z.array(z.string()),
      sources: z.array(large),
      excerpts: z.array(z.union([z.string(), z.tuple([z.number(), z.number(), z.number()])])),
    })
    .optional(),
  /** The blob of each large value, by hash. */
  blobs: z.record(z.string(), z.string()),
  /** The real snapshot could not be read and has been put aside. This one was made from the instance's listing. */
  isStandIn: z.boolean().optional(),
  dueAtMs: z.number().optional(),
});

/** A stored instance also has its features' fields, which `featureFields` gives access to. */
export type Instance = Readonly<z.infer<typeof instanceRecord>>;

/** A faulted instance keeps its bookmarks for `retry`, but waits for none of them. */
export const openBookmarks = (instance: Instance): Bookmark[] => (isFinal(instance) ? [] : instance.bookmarks);

/** All that is left after the clean-up, so that the id answers 410. */
export const tombstone = z.object({ status: z.literal("gone"), isPurged: z.boolean(), dueAtMs: z.number() });
export type Tombstone = z.infer<typeof tombstone>;
