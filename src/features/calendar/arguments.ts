// The ways in which a workflow can say when something happens to people's work.
import { z } from "zod";
import { addDuration, isDuration, isTime } from "../../base/time.ts";
import { durationUnits } from "../../language/model/parts.ts";

const MAX_BUSINESS_DAYS = 1000;

const units = durationUnits.extend({
  businessDays: z.int().min(1).max(MAX_BUSINESS_DAYS).optional().describe("Working days by the scope's calendar."),
});

export const isBusinessDays = (when: Moment): when is { businessDays: number } =>
  typeof when === "object" && when.businessDays !== undefined;

function isSpan(when: Moment): boolean {
  if (isBusinessDays(when)) return Object.keys(when).length === 1;
  return isDuration(when) && addDuration(0, when) >= 1000;
}

/** Years far from now are mistakes, such as the `0001-01-01` that some systems send for no date. */
export const isIsoTime = (when: Moment) =>
  typeof when === "string" && /^\s*(19[7-9]|2\d\d)\d/.test(when) && isTime(when);

const written = z.union([z.string(), units]);

/** A length of time. */
export const span = written.refine(
  isSpan,
  "Expected a duration of at least a second, such as P2D, or {businessDays: 2} by itself.",
);

/** A time, or a length of time from now. */
export const moment = written.refine(
  (when) => isSpan(when) || isIsoTime(when),
  "Expected a duration of at least a second, such as P2D, a time such as 2030-03-01T17:00:00Z, or {businessDays: 2} by itself.",
);
export type Moment = z.infer<typeof written>;
