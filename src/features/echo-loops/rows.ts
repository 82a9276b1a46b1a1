import { HOUR_MS } from "../../quota/window.ts";
import type { RowType } from "../../storage/rows.ts";
import { type Streak, streak } from "./streak.ts";

/** By workflow and subject. It lapses one to two hours after its last round: rounding keeps its due row in one place. */
export const streakRow: RowType<Streak> = {
  prefix: "streak",
  schema: streak,
  dueAtMs: ({ counted }) => (Math.ceil(counted.atMs / HOUR_MS) + 1) * HOUR_MS,
};
