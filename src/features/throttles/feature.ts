// Throttles keep a scope's calls to a host within a rate or a concurrency, on any number of workers. Each throttled
// host has one row, its gate. A request takes a pass there before it is claimed, or else waits in the gate's line.

import { timeOrNull } from "../../base/time.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { rowKey } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import type { ServiceFeature } from "../feature.ts";
import { admitting } from "./admit.ts";
import { Gates, gateRow } from "./gates.ts";
import { noteLineChanges, tellGate } from "./joining.ts";
import { Lines, placesInLine, waiterRow } from "./line.ts";
import { Pauses } from "./pauses.ts";
import { noteRevision, revisionField } from "./revisions.ts";
import { throttleRoutes } from "./routes.ts";

interface Needs extends Pick<Storage, "rows" | "clock">, Pick<Kernel, "instances" | "programs"> {
  scopes: Pick<Scopes, "get" | "getFresh" | "update">;
  workTimeoutMs: number;
  /** A 429 from a host that has no throttle then holds back no other call. */
  neverPauses?: boolean;
}

export function throttles({ rows, clock, instances, programs, scopes, workTimeoutMs, neverPauses }: Needs) {
  const gates = new Gates({ rows, clock, scopes });
  const lines = new Lines({ rows, clock, gates, instances, scopes });
  const pauses = neverPauses ? undefined : new Pauses({ scopes, clock });
  return {
    routes: () => throttleRoutes({ scopes, lines }),
    fields: revisionField.shape,
    admit: admitting({ gates, lines, pauses, clock, scopes, programs, workTimeoutMs }),
    dueHandlers: [{ type: gateRow, run: (scope, host) => lines.changeAndCall({ scope: scope.id, host }) }],
    effects: [tellGate(lines)],
    index: (instance) => ({ keys: placesInLine(instance).map((place) => rowKey(waiterRow, place)) }),

    async onCommit(before, draft) {
      if (before === undefined) await noteRevision(scopes, draft);
      noteLineChanges(before, draft);
    },

    describeWait({ holds }, { id }) {
      const hold = holds?.find(({ bookmark }) => bookmark === id);
      return hold && { type: "throttle", ...(hold.by ? { throttle: hold.by } : { until: timeOrNull(hold.untilMs) }) };
    },
  } satisfies ServiceFeature;
}
