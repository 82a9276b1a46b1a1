import { logProblem } from "../../base/log.ts";
import type { Room } from "../../kernel/commit/room.ts";
import { whenDue } from "../../kernel/feature/handlers.ts";
import { Outage } from "../../storage/store.ts";
import type { RaiseAlert } from "../alerts/notice.ts";
import type { ServiceFeature } from "../feature.ts";
import { Census, type CensusNeeds, censusRow } from "./census.ts";
import { type CleanUpNeeds, cleaningUp } from "./clean-up.ts";
import { MARKS, warningOfStorage } from "./warnings.ts";

interface Needs extends CensusNeeds, CleanUpNeeds {
  room: Room;
  raiseAlert: RaiseAlert;
}

/** What goes with the kernel's meter: counting what earlier releases stored, the alerts, and making room. */
export function storageQuota(needs: Needs) {
  const [census, cleanUp, warn] = [new Census(needs), cleaningUp(needs), warningOfStorage(needs)];
  needs.room.observer = {
    marks: Object.values(MARKS),
    beforeReading: (scope) => census.begin(scope),
    // If this fails, the next reading warns.
    onReading: (scope, fill, hasRefused) =>
      warn(scope, fill, hasRefused).catch((error: unknown) =>
        logProblem(error instanceof Outage ? "alert-delayed" : "alert-failed", { scope }, String(error)),
      ),
  };
  return {
    routes: () => [cleanUp.route()],
    dueHandlers: [whenDue(needs, censusRow, (scope, row) => census.advance(scope.id, row)), cleanUp.dueHandler],
  } satisfies ServiceFeature;
}
