// Keeps the rows that find an instance's approvals in step with them, as far as one transaction has room.
import { isDeepStrictEqual } from "node:util";
import type { Draft } from "../../../kernel/instance/draft.ts";
import { type Instance, openBookmarks } from "../../../kernel/instance/record.ts";
import type { RowStore } from "../../../storage/row-store.ts";
import { rowKey } from "../../../storage/rows.ts";
import { type Approval, awaited } from "../approval.ts";
import { close } from "../changes.ts";
import { approvalAt, approvalFields, approvalsOf } from "../fields.ts";
import { closedId, closedRow, INBOX, inboxRow, openId, rangeOf } from "../rows.ts";
import { changedPages, indexPageId, indexPageOf, indexPageRow, isLarge, peopleIn } from "./index-pages.ts";

/** Of a transaction's 100 writes, 40 are for the kernel's index rows, and the snapshot has other rows too. */
const MAX_WRITES = 38;

const pagesLeftOf = (instance: Instance) => approvalFields.of(instance).approvalPagesLeft ?? {};

export const hasFilingLeft = (instance: Instance) =>
  approvalsOf(instance).some(({ status, bookmark }) => status !== "open" || pagesLeftOf(instance)[bookmark]?.length);

function inboxIds(instance: Instance, approval: Approval): string[] {
  const { status, bookmark } = approval;
  if (status !== "open") return [INBOX.closing + closedId(instance.id, bookmark)];
  const inRanges = (ranges: string[]) => [INBOX.every, ...ranges].map((range) => range + openId(instance.id, approval));
  const pagesLeft = pagesLeftOf(instance)[bookmark];
  if (pagesLeft) return inRanges(pagesLeft.length > 0 ? [INBOX.behind] : []);
  const asked = awaited(approval);
  return inRanges(peopleIn(approval).map((who) => (asked.includes(who) ? rangeOf(who) : INBOX.aside(who))));
}

/** The inbox rows that the snapshot itself lists. */
export const inboxKeys = (instance: Instance): string[] =>
  approvalsOf(instance).flatMap((approval) => inboxIds(instance, approval).map((id) => rowKey(inboxRow, id)));

/** What is left of one transaction's writes. Once something has not fitted, nothing does. */
class Room {
  #left: number;

  constructor({ also }: Draft) {
    // Each of the other rows may bring a due row.
    this.#left = MAX_WRITES - 2 * also.length;
  }

  get isFull(): boolean {
    return this.#left <= 0;
  }

  take(writes: number): boolean {
    this.#left -= writes;
    return this.#left >= 0;
  }
}

/** Gives the pages that did not fit. */
async function writePages(rows: RowStore, draft: Draft, approval: Approval, pages: number[], room: Room) {
  const { scope, instance } = draft;
  const hadPages = approval.bookmark in pagesLeftOf(instance);
  for (const [done, page] of pages.entries()) {
    if (room.isFull) return pages.slice(done);
    const id = indexPageId(instance.id, approval, page);
    const before = hadPages ? await rows.read(scope.id, indexPageRow, id) : undefined;
    const after = indexPageOf(instance.id, approval, page);
    const [old, wanted] = [before?.value.keys ?? [], after.keys];
    const moved = [...old, ...wanted].filter((key) => old.includes(key) !== wanted.includes(key));
    if (!room.take(1 + moved.length)) return pages.slice(done);
    draft.also.push({ type: indexPageRow, id, before, after });
  }
  return [];
}

/**
 * Closes the approvals whose task has ended, and writes index pages. A closed approval moves to a row of its own once
 * its pages are all written.
 */
export async function fileApprovals(rows: RowStore, before: Instance | undefined, draft: Draft): Promise<void> {
  const { instance } = draft;
  if (approvalsOf(instance).length === 0) return;
  const waiting = new Set(openBookmarks(instance).map(({ id }) => id));
  for (const each of approvalsOf(instance))
    if (each.status === "open" && !waiting.has(each.bookmark)) close(draft, each, "cancelled");

  const room = new Room(draft);
  const pagesLeft: Record<string, number[]> = {};
  const filed = new Set<Approval>();
  for (const held of approvalsOf(instance).filter((each) => each.status !== "open" || isLarge(each))) {
    const { bookmark, status } = held;
    const approval = { ...held, workflow: instance.workflow.name };
    const left = pagesLeftOf(instance)[bookmark];
    // A small one that had no room in its closing commit goes on with a page, as a large one does.
    const worked = left || isLarge(held) ? undefined : indexPageOf(instance.id, approval, 0).keys;
    if (worked && room.take(1 + worked.length)) approval.worked = worked;
    else {
      const pages = new Set([...(left ?? []), ...changedPages(left && approvalAt(before, bookmark), held)]);
      const rest = await writePages(rows, draft, approval, [...pages], room);
      if (status === "open" || rest.length > 0 || !room.take(1)) {
        pagesLeft[bookmark] = rest;
        continue;
      }
    }
    const id = closedId(instance.id, bookmark);
    draft.also.push({ type: closedRow, id, after: approval, isSealed: instance.isSealed });
    filed.add(held);
  }
  if (filed.size > 0)
    approvalFields.set(draft, { approvals: approvalsOf(instance).filter((each) => !filed.has(each)) });
  if (!isDeepStrictEqual(pagesLeft, pagesLeftOf(instance))) approvalFields.set(draft, { approvalPagesLeft: pagesLeft });
}
