import type { Programs } from "../../kernel/commit/definitions.ts";
import { maskFirst, maskSecrets } from "../../kernel/instance/masked-values.ts";
import { quoted } from "../../language/reading/findings.ts";
import type { Storage } from "../../storage/storage.ts";
import { isUnshared, seekerOf } from "../../tenancy/inheritance.ts";
import type { ServiceFeature } from "../feature.ts";
import { guard } from "../inheritance/guard.ts";
import { maskedTexts } from "./plain.ts";
import { policyUsesOf } from "./policy-uses.ts";
import type { ResealNeeds } from "./reseal.ts";
import { resealRoute } from "./reseal.ts";
import { secretRoutes } from "./routes.ts";
import { findSecret, secretRow } from "./rows.ts";

interface Needs extends Pick<Storage, "rows" | "clock">, ResealNeeds {
  programs: Programs;
}

/** Values that a workflow can use and nobody can read back. */
export function secrets(needs: Needs) {
  const { rows, programs } = needs;
  return {
    routes: () => [...secretRoutes(needs), resealRoute(needs)],
    lastingSealedRows: [secretRow],
    whyMissing: {
      secret: async (scope, { name }) =>
        (await findSecret(rows, scope, name))
          ? undefined
          : `The scope has no secret ${quoted(name)} that it may use. Set it with \`weir secrets set\`.`,
    },

    /** They are looked up for each slice, so that a changed secret holds from the next task on. */
    async situation(draft) {
      const { secrets: names, definition } = draft.instance.workflow;
      if (names.length === 0) return { secrets: {} };
      const read = await Promise.all(names.map((name) => findSecret(rows, seekerOf(draft), name)));
      const found = read.filter((row) => row !== undefined);
      const uses = policyUsesOf((await programs.get(draft.scope.id, definition)).workflow);
      const textsOf = (some: typeof found) => some.flatMap(({ id, value }) => maskedTexts(id, value, uses));
      maskSecrets(draft, textsOf(found));
      if (found.some(isUnshared)) {
        guard(draft, draft.instance.workflow.inheritedFrom);
        maskFirst(draft, textsOf(found.filter(isUnshared)));
      }
      return { secrets: Object.fromEntries(found.map(({ id, value }) => [id, value.value])) };
    },
  } satisfies ServiceFeature;
}
