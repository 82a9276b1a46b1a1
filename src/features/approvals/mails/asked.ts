// Who has been asked and has not answered. Only they are told that an approval has ended. Such a notice uses no quota,
// so there must be a mail that was paid for behind each.
import { isAddress } from "../../mail/arguments.ts";
import { type Approval, awaited, type SeatSet, seatAnswered } from "../approval.ts";

/** `places` must rise. */
export function seatSet(places: readonly number[]): SeatSet {
  const runs: SeatSet = [];
  for (const place of places) {
    const run = runs.at(-1);
    if (run?.[1] === place - 1) run[1] = place;
    else runs.push([place, place]);
  }
  return runs;
}

export const placesIn = (set: SeatSet): number[] =>
  set.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_each, index) => first + index));

const placesOf = ({ seats }: Approval, fits: (who: string) => boolean) =>
  seats.flatMap(({ who }, place) => (fits(who) ? place : []));

/** An approval that has no `mailed` yet has mailed those whom it awaits, unless it still owes them that. */
function mailedSeats(approval: Approval): Set<string | undefined> {
  const { mailed, seats, owed } = approval;
  if (mailed) return new Set(placesIn(mailed).map((place) => seats[place]?.who));
  const isOwed = new Set(owed.flatMap(({ who, why }) => (why === "reminded" ? [] : who)));
  return new Set(awaited(approval).filter((who) => isAddress(who) && !isOwed.has(who)));
}

/** Gives their places in `seats`. */
export function askedSeats(approval: Approval): number[] {
  const [mailed, answered] = [mailedSeats(approval), new Set(approval.decisions.map(seatAnswered))];
  return placesOf(approval, (who) => mailed.has(who) && !answered.has(who));
}

export function mailedWith(approval: Approval, sent: Approval["owed"]): SeatSet {
  const mailed = new Set([...mailedSeats(approval), ...sent.map(({ who }) => who)]);
  return seatSet(placesOf(approval, (who) => mailed.has(who)));
}

/** For a seat that goes to someone new. */
export function mailedWithout(approval: Approval, seat: string): SeatSet {
  const mailed = mailedSeats(approval);
  return seatSet(placesOf(approval, (who) => mailed.has(who) && who !== seat));
}
