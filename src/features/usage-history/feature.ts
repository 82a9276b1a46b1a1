import { whenDue } from "../../kernel/feature/handlers.ts";
import type { Storage } from "../../storage/storage.ts";
import { billExpiryRow, meteringRow } from "../../storage/usage/rows.ts";
import type { ServiceFeature } from "../feature.ts";
import { type ReadNeeds, writeNotedCpu } from "./reading.ts";
import { usageHistoryRoutes } from "./routes.ts";

/** What each scope used on each day. `storage/usage` keeps the figures, and this moves them on time and shows them. */
export function usageHistory(needs: ReadNeeds & Pick<Storage, "bills" | "wakeQueue">) {
  const { usageDays, bills, wakeQueue } = needs;
  return {
    routes: () => usageHistoryRoutes(needs),
    dueHandlers: [
      whenDue(needs, meteringRow, async ({ id }) => {
        await writeNotedCpu(needs, id);
        await usageDays.push(id, { isDeleted: false });
      }),
      whenDue(needs, billExpiryRow, async ({ id }, row) => (await bills.expire(id, row)) || wakeQueue.wake(id)),
    ],
  } satisfies ServiceFeature;
}
