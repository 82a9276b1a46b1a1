// What has ended keeps the retention of its day. This applies the present one to it, in the background, when an admin asks.

import { z } from "zod";
import { inLanes } from "../../base/promises.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { unlessUnreadable } from "../../kernel/commit/index/earlier.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import { INSTANCE_PREFIX } from "../../kernel/commit/rows.ts";
import { whenDue } from "../../kernel/feature/handlers.ts";
import { shortenRetention } from "../../kernel/instance/retention.ts";
import type { Scope, ScopeSource } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { keysUnder, type RowType, rowKey, type Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { eventRow, forgetAtMs } from "../events/rows.ts";
import { HAND_OVER_MS } from "../files/file-store.ts";
import { fileRow, holderRow } from "../files/rows.ts";

const PAGE = 100;
const AT_ONCE = 13;

const pass = z.object({ atMs: z.number(), stage: z.number(), afterId: z.string() });
type Pass = z.infer<typeof pass>;
const passRow: RowType<Pass> = { prefix: "clean-up", schema: pass, dueAtMs: ({ atMs }) => atMs };

export interface CleanUpNeeds extends Pick<Storage, "rows" | "store" | "clock">, Pick<Kernel, "instances"> {
  scopes: ScopeSource;
}

/** Each only brings a due time forward. The row's usual clean-up does the rest. */
const stagesOf = ({ rows, clock, instances }: CleanUpNeeds) => [
  {
    prefix: INSTANCE_PREFIX,
    hasten: (scope: Scope, id: string) => unlessGone(instances.update(scope, id, shortenRetention)),
  },
  {
    prefix: eventRow.prefix,
    hasten: (scope: Scope, id: string) =>
      rows.update(scope.id, eventRow, id, (event) =>
        event?.isDelivered && forgetAtMs(scope, event) < event.dueAtMs
          ? { ...event, dueAtMs: forgetAtMs(scope, event) }
          : event,
      ),
  },
  {
    prefix: fileRow.prefix,
    async hasten(scope: Scope, id: string) {
      // An upload that nothing holds keeps its day. A held file waits for a holder that may not be stored yet.
      if ((await rows.list(scope.id, holderRow, { under: `${id}|`, limit: 1 })).length === 0) return;
      const keptUntilMs = clock.nowMs() + HAND_OVER_MS;
      await rows.update(scope.id, fileRow, id, (file) =>
        file && keptUntilMs < file.keptUntilMs ? { ...file, keptUntilMs } : file,
      );
    },
  },
];

export function cleaningUp(needs: CleanUpNeeds) {
  const { rows, store, clock, scopes } = needs;
  const stages = stagesOf(needs);

  async function hastenPage({ id }: Scope, before: Stored<Pass>): Promise<void> {
    const { stage: index, afterId } = before.value;
    const [scope, stage] = [await scopes.getFresh(id), stages[index]];
    let after: Pass | undefined;
    if (scope && stage) {
      const page = await store.list(id, {
        ...keysUnder(rowKey(stage, "")),
        after: rowKey(stage, afterId),
        limit: PAGE,
      });
      const ids = page.map(({ key }) => key.slice(stage.prefix.length + 1));
      await inLanes<string>(AT_ONCE, ids, async (each) => stage.hasten(scope, each).catch(unlessUnreadable));
      const last = ids[PAGE - 1];
      const atMs = Math.max(clock.nowMs(), before.value.atMs + 1);
      after = { atMs, stage: last === undefined ? index + 1 : index, afterId: last ?? "" };
    }
    await rows.commitIfUnchanged(id, { type: passRow, id: "", before, after });
  }

  const route = () =>
    scopeRoute(
      {
        method: "post",
        path: `${SCOPE}/clean-up`,
        operationId: "cleanUp",
        summary: "Apply the present retention to what has already ended; the deleting goes on in the background",
        role: "admin",
        answers: { 202: z.object({ retention: z.string() }) },
      },
      async ({ scope, audit }) => {
        const { retention } = ((await scopes.getFresh(scope.id)) ?? scope).limits;
        const begun = () => ({ atMs: clock.nowMs(), stage: 0, afterId: "" });
        await rows.update(scope.id, passRow, "", begun, () => audit.inScope({ retention }));
        return { status: 202, body: { retention } };
      },
    );

  return { route, dueHandler: whenDue(needs, passRow, hastenPage) };
}
