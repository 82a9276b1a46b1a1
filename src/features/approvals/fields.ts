import { z } from "zod";
import { featureFields } from "../../kernel/instance/feature-fields.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Approval } from "./approval.ts";
import { approvalRecord } from "./approval.ts";
import { patch } from "./storage/patch.ts";

/** All that the stored snapshot holds of a large approval. See storage/journal.ts. */
const journal = z.object({
  /** The row that holds the latest whole copy, and the number that the next row will get. */
  firstRow: z.number(),
  nextRow: z.number(),
  /** The size of those rows together. */
  characters: z.number(),
  /** The changes since the last row. */
  tail: z.array(patch),
});
export type Journal = z.infer<typeof journal>;

export const approvalFields = featureFields({
  /** The approvals that are open, or closed and not yet moved to rows of their own. In memory they are all here, whole. */
  approvals: z.array(approvalRecord),
  /** By bookmark. */
  approvalJournals: z.record(z.string(), journal),
  /** By bookmark, for each approval that has index pages: the numbers of those that are still to be written. */
  approvalPagesLeft: z.record(z.string(), z.array(z.number())),
});

export const approvalsOf = (instance: Instance): readonly Approval[] => approvalFields.of(instance).approvals ?? [];

export const approvalAt = (instance: Instance | undefined, bookmark: number) =>
  instance && approvalsOf(instance).find((each) => each.bookmark === bookmark);
