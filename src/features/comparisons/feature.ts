// Lets `weir apply` learn whether a credential has changed, without a write and without a hash in any view.
// It tells an admin nothing new, since whoever can publish in a scope can leak that scope's own credentials.
// Only the scope's own rows are read: a descendant's admin must not be able to try guesses at an ancestor's.
import { timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { canonicalJson, type Json, own } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { anyJson } from "../../http/input.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { secretName } from "../../language/model/workflow.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { hashOfToken } from "../../tenancy/tokens.ts";
import { connectionName } from "../connections/arguments.ts";
import { credentialRow } from "../connections/rows.ts";
import type { ServiceFeature } from "../feature.ts";
import { secretRow } from "../secrets/rows.ts";

const digestOf = (value: Json | undefined) => Buffer.from(hashOfToken(canonicalJson(value ?? null)));
const isSame = (a: Json | undefined, b: Json | undefined) => timingSafeEqual(digestOf(a), digestOf(b));

const comparing = { method: "post", role: "admin", changesNothing: true, hasSecretBody: true } as const;

export function comparisons(rows: RowStore) {
  return {
    routes: () => [
      scopeRoute(
        {
          ...comparing,
          path: `${SCOPE}/secrets/{name}/compare`,
          operationId: "compareSecret",
          summary: "Whether a secret of the scope's own has this value",
          params: z.object({ name: secretName }),
          body: z.strictObject({ value: anyJson }),
          answers: { 200: z.object({ same: z.boolean() }) },
        },
        async ({ scope, params: { name }, body }) => {
          const stored = await rows.read(scope.id, secretRow, name);
          if (stored === undefined) throw new Refusal("not-found", `The scope has no secret "${name}" of its own.`);
          return { status: 200, body: { same: isSame(stored.value.value, body.value) } };
        },
      ),

      scopeRoute(
        {
          ...comparing,
          path: `${SCOPE}/connections/{name}/compare`,
          operationId: "compareConnection",
          summary: "Which of these settings a connection of the scope's own does not have; null stands for none",
          params: z.object({ name: connectionName }),
          body: z.strictObject({ settings: z.record(z.string(), anyJson) }),
          answers: { 200: z.object({ different: z.array(z.string()) }) },
        },
        async ({ scope, params: { name }, body: { settings } }) => {
          const stored = await rows.read(scope.id, credentialRow, name);
          if (stored === undefined) throw new Refusal("not-found", `The scope has no connection "${name}" of its own.`);
          const different = Object.keys(settings).filter((field) => !isSame(own(stored.value, field), settings[field]));
          return { status: 200, body: { different } };
        },
      ),
    ],
  } satisfies ServiceFeature;
}
