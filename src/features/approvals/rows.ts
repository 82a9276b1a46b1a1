// An open approval is found by index rows. A closed one moves out of the snapshot, to a row of its own.

import { z } from "zod";
import { isoTime } from "../../base/time.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type Approval, approvalId, approvalRecord, parseApprovalId } from "./approval.ts";

export const closedId = (instance: string, bookmark: number) => `${instance}|${String(bookmark).padStart(12, "0")}`;
export const openId = (instance: string, { openedAtMs, bookmark }: Approval) =>
  `${isoTime(openedAtMs)}|${approvalId(instance, bookmark)}`;

/** Comes before the page's number, in an index row that belongs to an index page. It sorts before any id's characters. */
export const PAGE_MARK = "!";

/** The range of an index that is one person's. */
export const rangeOf = (who: string) => `${hashOf(who).slice(0, 22)}|`;

/** A range, and then an `openId`. A person's range has the approvals that may be awaiting that person. */
export const inboxRow: RowType<number> = { prefix: "inbox", schema: z.number() };
export const INBOX = {
  every: "open|",
  /** Approvals last stored by formats 1 to 3, which have no `aside` rows. */
  earlier: "all|",
  /** Approvals whose index pages are not all written yet. Every person's inbox must check these. */
  behind: "behind|",
  /** Approvals in which this person has a part, but is not awaited. */
  aside: (who: string) => `aside-${rangeOf(who)}`,
  /** Approvals that are closed but still in their snapshot. These rows' ids end in a `closedId`. */
  closing: "closing|",
};

/** The instance whose snapshot lists this inbox row. A row of an index page has none. */
export function instanceInInbox(rowId: string): string | undefined {
  const [, first, second = ""] = rowId.split("|");
  return rowId.startsWith(INBOX.closing) ? first : parseApprovalId(second)?.instance;
}

/** A person's range, and then the `closedId` of an approval in which that person had a part. */
export const workedRow: RowType<number> = { prefix: "worked", schema: z.number() };

export const tagsOf = ({ status, kind, workflow = "" }: Approval) => ({ status, kind: kind ?? "approval", workflow });

/** By `closedId`. */
export const closedRow: RowType<Approval> = {
  prefix: "closed",
  schema: approvalRecord,
  tags: tagsOf,
  isPart: true,
  indexes: (approval) => approval.worked?.map((key) => ({ key, tags: tagsOf(approval), value: () => 0 })) ?? [],
};

/** Formats 1 to 3 wrote no `worked` rows. Their closed approvals have a range of their own, so only those are searched. */
export const earlierClosedRow: RowType<Approval> = {
  prefix: "approval",
  schema: approvalRecord,
  tags: ({ status }) => ({ status }),
  isPart: true,
};

export async function readClosed(rows: RowStore, scope: ScopeId, instance: string, bookmark: number) {
  for (const type of [closedRow, earlierClosedRow]) {
    const stored = await rows.read(scope, type, closedId(instance, bookmark));
    if (stored) return { ...stored, type };
  }
  return undefined;
}
