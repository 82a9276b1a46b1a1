// Reads a page of bills, and brings those of open days up to date.
import { inLanes } from "../../base/promises.ts";
import { keysUnder, type Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Reading } from "../../storage/usage/bills.ts";
import { type Bill, billRow, meteringRow, ownBillRow } from "../../storage/usage/rows.ts";

const SCOPES_AT_ONCE = 16;

export type ReadNeeds = Pick<Storage, "rows" | "clock" | "ledgers" | "usageDays">;

export interface BillRange {
  holder: ScopeId;
  descendants: boolean;
  afterId?: string;
  lastDay?: string;
  limit: number;
}

export type NamedBill = Bill & { id: string; day: string; scope: ScopeId };

function named({ id, value }: Stored<Bill>): NamedBill {
  const [day = "", scope] = id.split("|");
  return { ...value, id, day, scope: scope as ScopeId };
}

/** Any commit takes along the CPU that this worker has yet to write, so this one changes nothing. */
export async function writeNotedCpu({ rows, ledgers }: Pick<ReadNeeds, "rows" | "ledgers">, scope: ScopeId) {
  if (ledgers.hurryCpu(scope)) await rows.update(scope, meteringRow, "", (metering) => metering && { ...metering });
}

const behindMs = ({ busyUntilMs, asOfMs }: Bill) => busyUntilMs - asOfMs;

/** The scopes that have open bills: the holder first, and then those whose figures are furthest behind. */
function mostBehind(bills: readonly NamedBill[]): ScopeId[] {
  const open = bills.filter(({ isFinal }) => !isFinal);
  open.sort((a, b) => Number(b.isOwn) - Number(a.isOwn) || behindMs(b) - behindMs(a));
  return [...new Set(open.map(({ scope }) => scope))];
}

/** The first bill that would make more than `most` scopes whose latest use their bills may not show yet. */
function firstTooMany(bills: readonly NamedBill[], most: number): NamedBill | undefined {
  const busy = new Set<ScopeId>();
  return bills.find((bill) => !bill.isFinal && behindMs(bill) > 0 && busy.add(bill.scope).size > most);
}

async function listBills(rows: Storage["rows"], range: BillRange, beforeId?: string): Promise<NamedBill[]> {
  const { holder, descendants, afterId, lastDay, limit } = range;
  const page = { afterId, beforeId: beforeId ?? (lastDay && keysUnder(lastDay).before), limit };
  return (await rows.list(holder, descendants ? billRow : ownBillRow, page)).map(named);
}

/** Reads the running totals of at most `maxScopes` scopes. Past that it stops early, so that no figure is stale. */
export async function readBills(needs: ReadNeeds, range: BillRange, maxScopes: number) {
  const listed = await listBills(needs.rows, range);
  const cut = firstTooMany(listed, maxScopes);
  const scopes = mostBehind(cut ? listed.slice(0, listed.indexOf(cut)) : listed).slice(0, maxScopes);
  if (scopes.length === 0) return { bills: listed, isCutShort: false };
  const readings = new Map<ScopeId, Reading>();
  await inLanes(SCOPES_AT_ONCE, scopes, async (scope) => {
    await writeNotedCpu(needs, scope);
    readings.set(scope, await needs.usageDays.read(scope));
  });
  // A day's totals are dropped once its bill is final. If that happened meanwhile, only a second look shows it.
  const bills = (await listBills(needs.rows, range, cut?.id)).map((bill) => {
    const reading = readings.get(bill.scope);
    if (reading === undefined || bill.isFinal) return bill;
    return { ...bill, asOfMs: reading.asOfMs, lines: reading.lines.filter(({ day }) => day === bill.day) };
  });
  return { bills, isCutShort: cut !== undefined };
}
