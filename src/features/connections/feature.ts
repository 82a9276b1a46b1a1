import type { Programs } from "../../kernel/commit/definitions.ts";
import { deleteWhenDue } from "../../kernel/feature/handlers.ts";
import { spellingsOf } from "../../language/built-in.ts";
import type { Program } from "../../language/program.ts";
import { quoted } from "../../language/reading/findings.ts";
import { seekerOf } from "../../tenancy/inheritance.ts";
import type { RaiseAlert } from "../alerts/notice.ts";
import type { ServiceFeature } from "../feature.ts";
import { guard } from "../inheritance/guard.ts";
import { cachedRow } from "../response-cache/rows.ts";
import { attemptRow } from "./attempts.ts";
import { connectionFacts } from "./built-in.ts";
import type { Connector } from "./connector.ts";
import { meterRow } from "./conversations.ts";
import { alertingOfExpiry } from "./expiry.ts";
import { holdingWhilePaused } from "./pauses.ts";
import { connectionRoutes, type RouteNeeds } from "./routes.ts";
import { credentialRow, readConnection, readConnections } from "./rows.ts";

interface Needs<Kind extends Connector> extends RouteNeeds<Kind> {
  programs: Programs;
  raiseAlert: RaiseAlert;
}

/** A scope's sealed credentials for outside services, and what the connectors' operations need of the host. */
export function connections<Kind extends Connector>(needs: Needs<Kind>) {
  const { rows, programs, connectors } = needs;
  const calls = new Set(connectors.flatMap(({ functions }) => Object.keys(functions).flatMap(spellingsOf)));
  const known = new WeakMap<Program, boolean>();

  function usesConnector(program: Program): boolean {
    const uses =
      known.get(program) ??
      [...program.tasks.values()].some((each) => each.kind === "built-in" && calls.has(each.task.call));
    known.set(program, uses);
    return uses;
  }

  return {
    routes: () => connectionRoutes(needs),
    // A cached lookup lasts a day, and would hold up every operation if its master key were retired meanwhile.
    lastingSealedRows: [credentialRow, cachedRow],
    instanceRows: [attemptRow],
    dueHandlers: [deleteWhenDue(needs, meterRow), alertingOfExpiry(needs)],
    admit: holdingWhilePaused(rows),
    whyMissing: {
      connection: async (scope, { name }) =>
        (await readConnection(rows, scope, name))
          ? undefined
          : `The scope has no connection ${quoted(name)} that it may use. Set it with \`weir connections set\`.`,
    },

    /** They are read for each slice, so that a rotated connection holds from the next request on. */
    async situation(draft) {
      const { scope, instance } = draft;
      if (!usesConnector(await programs.get(scope.id, instance.workflow.definition))) return {};
      const usable = Object.values(await readConnections(rows, seekerOf(draft)));
      for (const { shared, inheritedFrom } of usable) if (!shared) guard(draft, inheritedFrom);
      return { facts: connectionFacts(usable) };
    },
  } satisfies ServiceFeature;
}
