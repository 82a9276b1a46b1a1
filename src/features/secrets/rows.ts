import { z } from "zod";
import { json } from "../../language/model/parts.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import { mayUse, readAlong, type Seeker } from "../../tenancy/inheritance.ts";

const secret = z.object({
  value: json,
  /** The fields that are not masked. */
  plain: z.array(z.string()).optional(),
  /** If false, a policy's user name, client id and authority are masked like the rest. */
  plainDefaults: z.boolean().optional(),
  /** Descendants' own definitions may use it. */
  shared: z.boolean().optional(),
  updatedAtMs: z.number(),
});
export type Secret = z.infer<typeof secret>;

export const secretRow: RowType<Secret> = { prefix: "secret", schema: secret, isSealed: () => true, isLeased: true };

/** The nearest secret of this name that the seeker may use. */
export const findSecret = async (rows: RowStore, seeker: Seeker, name: string) =>
  (await readAlong(rows, seeker, secretRow, name)).find((each) => mayUse(seeker, each));
