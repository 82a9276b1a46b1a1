// Where an approval's changes become mail.

import { randomUUID } from "node:crypto";
import type { Draft } from "../../../kernel/instance/draft.ts";
import type { RowType } from "../../../storage/rows.ts";
import { isAddress } from "../../mail/arguments.ts";
import type { CanMail } from "../../mail/can-mail.ts";
import { composedMail, type Dispatch, dispatchRow } from "../../mail/outbox.ts";
import { type Approval, approvalId } from "../approval.ts";
import type { LinkNeeds } from "../links.ts";
import { type About, TOPIC } from "./about.ts";
import { askedSeats, seatSet } from "./asked.ts";
import { type Notices, noticesRow } from "./rows.ts";

export interface InvitationNeeds extends LinkNeeds {
  canMail: CanMail;
}

/** A transaction takes only 100 writes, so however many approvals a commit changes, their mail shares one row. */
function takeEarlier<T>(draft: Draft, type: RowType<T>, fits: (value: T) => boolean = () => true): T | undefined {
  const earlier = draft.also.find((each) => each.type === type && fits(each.after as T));
  draft.also = draft.also.filter((each) => each !== earlier);
  return earlier?.after as T | undefined;
}

const aboutsIn = ({ parcels }: Dispatch) =>
  parcels.flatMap((each) => (each.kind === "composed" && each.topic === TOPIC ? [each.about] : []));

/** One mail, and one debit, for each entry. */
export function queueOwed(draft: Draft, approval: Approval, owed: Approval["owed"]): void {
  if (owed.length === 0) return;
  const { instance, nowMs } = draft;
  const abouts = owed.map(
    ({ who, why }): About => ({
      why,
      approval: approvalId(instance.id, approval.bookmark),
      seat: who,
      queuedAtRealMs: Date.now(),
      nextReminderAtMs: approval.reminder?.atMs ?? null,
    }),
  );
  const earlier = takeEarlier(draft, dispatchRow, (row) => aboutsIn(row).length === row.parcels.length);
  draft.also.push(composedMail(TOPIC, [...(earlier ? aboutsIn(earlier) : []), ...abouts], nowMs, instance.id));
  draft.spend("emails", owed.length);
}

function addNotice(draft: Draft, added: Notices["pending"][number]): void {
  const { instance, nowMs } = draft;
  const pending = [...(takeEarlier(draft, noticesRow)?.pending ?? []), added];
  const after: Notices = { instance: instance.id, workflow: instance.workflow.name, pending, dueAtMs: nowMs };
  draft.also.push({ type: noticesRow, id: randomUUID(), after });
}

/** Takes the approval as it was while still open. */
export function tellOfClosing(draft: Draft, approval: Approval): void {
  const { bookmark, requester = "" } = approval;
  const places = askedSeats(approval);
  if (places.length > 0) addNotice(draft, { why: "closed", bookmark, seats: seatSet(places) });
  if (isAddress(requester)) addNotice(draft, { why: "result", bookmark });
}

/** Takes the approval as it was while `seat` was still in it. */
export function tellOfRelief(draft: Draft, approval: Approval, seat: string): void {
  const { bookmark, seats } = approval;
  if (askedSeats(approval).some((place) => seats[place]?.who === seat))
    addNotice(draft, { why: "relieved", bookmark, seat });
}
