// The ways in which a workflow can say when something happens to people's work.
import { z } from "zod";
import { addDuration, isDuration, isTime } from "../../base/time.ts";
import { durationUnits } from "../../language/model/parts.ts";

const MAX_BUSINESS_DAYS = 1000;

export const businessDays = z.strictObject({
  businessDays: z.int().min(1).max(MAX_BUSINESS_DAYS).describe("Working days by the scope's calendar."),
});

const isSpan = (value: string | z.infer<typeof durationUnits>) => isDuration(value) && addDuration(0, value) >= 1000;

/** Years far from now are mistakes, such as the `0001-01-01` that some systems send for no date. */
export const isIsoTime = (text: string) => /^\s*(19[7-9]|2\d\d)\d/.test(text) && isTime(text);

const SPAN_RULE = "Expected a duration of at least a second, such as P2D, or {businessDays: 2}.";
const MOMENT_RULE =
  "Expected a duration of at least a second, such as P2D, a time such as 2030-03-01T17:00:00Z, or {businessDays: 2}.";

/** A length of time. */
export const span = z.union([
  z.string().refine(isSpan, SPAN_RULE),
  durationUnits.refine(isSpan, SPAN_RULE),
  businessDays,
]);
export type Span = z.infer<typeof span>;

/** A time, or a length of time from now. */
export const moment = z.union([
  z.string().refine((text) => isSpan(text) || isIsoTime(text), MOMENT_RULE),
  durationUnits.refine(isSpan, MOMENT_RULE),
  businessDays,
]);
export type Moment = z.infer<typeof moment>;
