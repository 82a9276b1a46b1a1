// The rows of an instance: its snapshot, and the indexes that follow from it.

import { z } from "zod";
import { toJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import { partsOf } from "../../sandbox/pieces.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import { blobFolder } from "../../storage/codec.ts";
import type { IndexRow, RowType, Stored } from "../../storage/rows.ts";
import { rowKey } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Feature } from "../feature/feature.ts";
import type { Instance, Tombstone } from "../instance/record.ts";
import { instanceRecord, isFinal, tombstone } from "../instance/record.ts";
import { listingRowsOf } from "./index/rows.ts";
import { type WideState, withoutWideFields } from "./wide-state.ts";

export type Snapshot = Stored<Instance | Tombstone>;

export const INSTANCE_PREFIX = "instance";

export const instanceFolder = (scope: ScopeId, id: string) =>
  blobFolder(scope, rowKey({ prefix: INSTANCE_PREFIX }, id));

/** Holds the id of the workflow's live instance on a subject. */
export const subjectRow: RowType<string> = { prefix: "subject", schema: z.string() };

/** `subject|time|id` of each instance that waits for its subject, holding the id. */
export const subjectQueueRow: RowType<string> = { prefix: "line", schema: z.string() };

/** `instance|something`: says that this was done to or for the instance. Creating one makes a commit safe to repeat. */
export const receiptRow: RowType<null> = { prefix: "receipt", schema: z.null() };

export const subjectId = (workflow: string, subject: string) => `${workflow}|${hashOf(toJson(subject))}`;

export const subjectQueueId = (subject: string, createdAtMs: number, id: string) =>
  `${subject}|${isoTime(createdAtMs)}|${id}`;

function subjectRowsOf(instance: Instance): IndexRow[] {
  const { id, subject, workflow, createdAtMs } = instance;
  if (subject === undefined || isFinal(instance) || instance.sharesSubject) return [];
  const held = subjectId(workflow.name, subject);
  const key =
    instance.line === "waiting"
      ? rowKey(subjectQueueRow, subjectQueueId(held, createdAtMs, id))
      : rowKey(subjectRow, held);
  return [{ key, value: () => id, isUnique: true }];
}

function indexRowsOf(instance: Instance): IndexRow[] {
  return [
    ...listingRowsOf(instance),
    ...subjectRowsOf(instance),
    ...Object.entries(instance.indexed).map(([key, sinceMs]) => ({ key, value: () => sinceMs })),
  ];
}

/** The size of each value that is kept in a blob, by hash. */
export function largeValuesOf({ input, output, machine, inbox, wide }: Instance): Map<string, number> {
  const inMachine = machine?.values.flatMap((value) => ("json" in value ? [] : partsOf(value))) ?? [];
  const values = [input, output, ...inMachine, ...inbox.map(({ value }) => value), ...(wide?.sources ?? [])];
  return new Map(values.flatMap((value) => (value && "hash" in value ? [[value.hash, value.bytes]] : [])));
}

const schemaWith = (fields: z.ZodRawShape) =>
  z.discriminatedUnion("status", [instanceRecord.extend(fields) as z.ZodObject as typeof instanceRecord, tombstone]);

/** By the names of their features' fields. A schema is compiled as it is first used, so services share it. */
const schemas = new Map<string, ReturnType<typeof schemaWith>>();

function schemaFor(features: readonly Feature[]) {
  const fields = features.flatMap((feature) => Object.entries(feature.fields ?? {}));
  if (new Map(fields).size < fields.length) throw new Error("Two features declare the same field");
  const names = fields.map(([name]) => name).join();
  const schema = schemas.get(names) ?? schemaWith(Object.fromEntries(fields));
  schemas.set(names, schema);
  return schema;
}

/** The instance without what its features keep in rows of their own. */
export const withoutOverflow = (instance: Instance, features: readonly Feature[]) =>
  features.reduce((rest, { overflow }) => overflow?.own(rest) ?? rest, instance);

/** Without `wideState`, a wide instance is read as its row holds it. */
export function instanceRowFor(features: readonly Feature[], wideState?: WideState): RowType<Instance | Tombstone> {
  const check = (instance: unknown) => schemaFor(features).parse(instance) as Instance;
  return {
    prefix: INSTANCE_PREFIX,
    // The features are made after the kernel, so their fields are looked up at the first read.
    schema: z.lazy(() => schemaFor(features)),
    split: {
      own: (value) => (value.status === "gone" ? value : withoutWideFields(withoutOverflow(value, features))),
      async whole(own, scope) {
        if (own.status === "gone") return own;
        let instance = own.wide && wideState ? await wideState.whole(own, check) : own;
        for (const { overflow } of features) if (overflow) instance = await overflow.whole(instance, scope);
        return instance;
      },
    },
    indexes: (value) => (value.status === "gone" ? [] : indexRowsOf(value)),
    member: (value) =>
      value.status === "gone" || value.group === undefined
        ? undefined
        : { group: value.group, atMs: value.createdAtMs, workflow: value.workflow.name },
    meter: {
      bytes: (value, textBytes) =>
        value.status === "gone" ? 0 : [...largeValuesOf(value).values()].reduce((sum, each) => sum + each, textBytes),
      mayLag: (value) => value.status !== "gone" && value.ended === undefined,
    },
    isSealed: (value) => value.status !== "gone" && value.isSealed,
    dueAtMs: (value) => value.dueAtMs,
    awaitsChange: (value) => value.status === "waiting",
    purgesItsBlobs: true,
  };
}
