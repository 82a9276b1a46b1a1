// Decides, as a mail is about to leave, whether it is still worth sending and to whom.
import { Refusal } from "../../../base/refusal.ts";
import { MINUTE_MS } from "../../../quota/window.ts";
import type { ScopeId } from "../../../storage/store.ts";
import { readBranding } from "../../branding/branding.ts";
import type { Content } from "../../branding/content.ts";
import { brandedLetter } from "../../branding/letter.ts";
import { DEFAULT_CALENDAR } from "../../calendar/calendar.ts";
import { readCalendar } from "../../calendar/rows.ts";
import { type Delegates, readDelegates } from "../../delegations/delegates.ts";
import { isAddress } from "../../mail/arguments.ts";
import { type Approval, awaited, seatAnswered } from "../approval.ts";
import { type FindNeeds, findApproval } from "../find.ts";
import { holders } from "../holders.ts";
import { type LinkNeeds, linkTo } from "../links.ts";
import type { About, Invitation } from "./about.ts";
import { type Addressed, closingContent, invitationContent, reliefContent, resultContent } from "./content.ts";

/** A mail that waits longer than this is late even if nothing failed, as in a long queue or while no worker runs. */
const ON_TIME_MS = MINUTE_MS;

export interface ComposeNeeds extends FindNeeds, LinkNeeds {}

/** Undefined once its instance has been cleaned up. */
export const findIfKept = (needs: FindNeeds, scope: ScopeId, id: string) =>
  findApproval(needs, scope, id).then(
    ({ approval }) => approval,
    (error: unknown) => {
      if (error instanceof Refusal && error.code === "not-found") return undefined;
      throw error;
    },
  );

/** Who holds the seat, or would if it were still awaited. A delegate without an address leaves the mail to the assignee. */
function addressFor(approval: Approval, delegates: Delegates, seat: string): string {
  const asIfAwaited = (): Approval => ({
    ...approval,
    status: "open",
    order: "parallel",
    claimedBy: undefined,
    seats: approval.seats.some(({ who }) => who === seat)
      ? approval.seats
      : [...approval.seats, { who: seat, counts: false, settles: false }],
    decisions: approval.decisions.filter((each) => seatAnswered(each) !== seat),
  });
  if (delegates.of(seat) === seat) return seat;
  const holder = holders(approval, delegates).get(seat) ?? holders(asIfAwaited(), delegates).get(seat) ?? seat;
  return isAddress(holder) ? holder : seat;
}

/** A first mail that leaves on time goes whatever has happened, so that everyone who is asked gets one. */
function isStale(approval: Approval, { why, seat, queuedAtRealMs, nextReminderAtMs }: Invitation, hasWaited: boolean) {
  const isLate = hasWaited || Date.now() - queuedAtRealMs > ON_TIME_MS;
  if (why !== "reminded") return isLate && !awaited(approval).includes(seat);
  return !awaited(approval).includes(seat) || (isLate && (approval.reminder?.atMs ?? null) !== nextReminderAtMs);
}

export async function composeMail(needs: ComposeNeeds, scope: ScopeId, about: About, isLate: boolean) {
  const { rows, clock } = needs;
  const [approval, branding, delegates] = await Promise.all([
    findIfKept(needs, scope, about.approval),
    readBranding(rows, scope),
    readDelegates(rows, scope, clock.nowMs()),
  ]);
  if (approval === undefined) return undefined;
  const { seats, requester = "", undelivered = [], dueAtMs } = approval;
  const isNotice = about.why === "closed" || about.why === "relieved";
  const letter = (recipient: string, contentOf: (addressed: Addressed) => Content) =>
    isAddress(recipient)
      ? { ...brandedLetter(branding, [recipient], contentOf({ approval, branding, recipient })), isNotice }
      : undefined;
  const hasBounced = (address: string) => undelivered.some(({ to }) => to === address);

  if (about.why === "result") return letter(requester, resultContent);
  if (about.why === "closed") {
    const seat = seats[about.place];
    const to = seat && addressFor(approval, delegates, seat.who);
    // The requester's one mail is the result.
    return to === undefined || to === requester || hasBounced(to) ? undefined : letter(to, closingContent);
  }
  const to = addressFor(approval, delegates, about.seat);
  if (about.why === "relieved") {
    const isBack = seats.some(({ who }) => who === about.seat);
    return isBack || hasBounced(to) ? undefined : letter(to, reliefContent);
  }
  if (isStale(approval, about, isLate)) return undefined;
  const { timeZone } = dueAtMs === undefined ? DEFAULT_CALENDAR : await readCalendar(rows, scope);
  const url = linkTo(needs, { scope, approval: about.approval, who: to });
  return letter(to, (addressed) => invitationContent(addressed, { ...about, url, timeZone }));
}
