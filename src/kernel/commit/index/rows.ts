// The rows by which instances are listed and found.
//
// Each instance has one `listed` row, in the range of its group: its workflow, version, status and suspension reason.
// It also has a `mark` row for each other thing that it can be found by. Both kinds of key end in its position.

import { z } from "zod";
import { toJson } from "../../../base/json.ts";
import { hashOf } from "../../../sandbox/protocol.ts";
import type { IndexRow, RowType } from "../../../storage/rows.ts";
import { newestFirst, rowKey } from "../../../storage/rows.ts";
import type { WantedIndex } from "../../instance/indexed.ts";
import type { Instance, Status } from "../../instance/record.ts";
import { isFinal } from "../../instance/record.ts";
import { summary, summaryOf } from "../../instance/view.ts";
import { labelsOf } from "../filter.ts";

/** Positions sort newest first, and an instance's never changes. */
export const positionOf = (createdAtMs: number, id: string) => `${newestFirst(createdAtMs)}|${id}`;
export const idIn = (position: string) => position.slice(position.lastIndexOf("|") + 1);

export const subjectHash = (subject: string) => hashOf(toJson(subject));

export const groupOf = ({ workflow, status, suspension }: Instance) =>
  [workflow.name, workflow.version, status, suspension?.reason ?? ""].join("|");

export function partsOf(group: string) {
  const [workflow = "", version = "", status = "", reason = ""] = group.split("|");
  return { workflow, version, status, reason };
}

/** The summary is as of the last change of status, version or labels. Its subject may be masked, hence the hash. */
const listed = z.object({ summary, subjectHash: z.string().optional() });
export type Listed = z.infer<typeof listed>;

/** `group|position` */
export const listedRow: RowType<Listed> = { prefix: "listed", schema: listed };

export const listedOf = (instance: Instance): Listed => ({
  summary: summaryOf(instance),
  subjectHash: instance.subject === undefined ? undefined : subjectHash(instance.subject),
});

/** `term|position`. It holds nothing of the instance, so that a change of status need not rewrite it. */
export const markRow: RowType<number> = { prefix: "mark", schema: z.number() };

export const termOf = (kind: "label" | "parent" | "subject" | "error", text: string) =>
  hashOf(toJson([kind, text])).slice(0, 22);

export function marksOf(instance: Instance): WantedIndex {
  const { id, createdAtMs, subject, parentId } = instance;
  // Labels and errors count as they are shown, so that no search can confirm a guess at a secret.
  const shown = instance.labels || instance.error ? summaryOf(instance) : undefined;
  const terms = (shown ? labelsOf(shown) : []).map((label) => termOf("label", label));
  if (shown?.error) terms.push(termOf("error", shown.error.type));
  if (parentId !== undefined) terms.push(termOf("parent", parentId));
  // Any other instance with a subject is found by its `subject` or `line` row.
  if (subject !== undefined && (isFinal(instance) || instance.sharesSubject)) terms.push(termOf("subject", subject));
  return { keys: terms.map((term) => rowKey(markRow, `${term}|${positionOf(createdAtMs, id)}`)) };
}

/** Formats 1 to 3 listed each instance under `all|position`, and those of these statuses under `status|position` too. */
const LISTED_APART: readonly Status[] = ["suspended", "faulted", "cancelled", "terminated"];
export const earlierRow: RowType<Listed["summary"]> = { prefix: "listing", schema: summary };
export const earlierRangeOf = (status?: Status) => `${status && LISTED_APART.includes(status) ? status : "all"}|`;

export function listingRowsOf(instance: Instance): IndexRow[] {
  const { id, createdAtMs, group, status, suspension, ended, labels, parentId } = instance;
  const position = positionOf(createdAtMs, id);
  // Every commit sets the group, so these are only ever deleted.
  if (group === undefined)
    return [earlierRangeOf(), earlierRangeOf(status)].map((range) => ({ key: rowKey(earlierRow, range + position) }));
  const revision = toJson([suspension?.atMs, suspension?.resumableAtMs, ended?.atMs, labels, parentId]);
  return [{ key: rowKey(listedRow, `${group}|${position}`), revision, value: () => listedOf(instance) }];
}
