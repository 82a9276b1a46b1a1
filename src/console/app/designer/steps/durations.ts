import { Duration } from "luxon";
import { type Json, objectIn } from "../../../../base/json.ts";

const SECONDS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

export const UNITS = {
  seconds: "seconds",
  minutes: "minutes",
  hours: "hours",
  days: "days",
  businessDays: "working days",
};
export type Unit = keyof typeof UNITS;

export interface Span {
  amount: number;
  unit: Unit;
}

const isUnit = (name: string): name is Unit => Object.hasOwn(UNITS, name);

function evenSpan(seconds: number): Span | undefined {
  const found = Object.entries(SECONDS).find(([, each]) => seconds % each === 0);
  return found && { amount: seconds / found[1], unit: found[0] as Unit };
}

/** Undefined for what a number and a unit cannot say, such as an expression, a time or a month. */
export function spanIn(value: Json | undefined): Span | undefined {
  const given = typeof value === "string" ? Duration.fromISO(value).toObject() : objectIn(value);
  const parts = Object.entries(given).map(([unit, amount]) =>
    isUnit(unit) && typeof amount === "number" ? { amount, unit } : undefined,
  );
  if (parts.length <= 1 || !parts.every((part) => part !== undefined)) return parts.length === 1 ? parts[0] : undefined;
  return evenSpan(
    parts.reduce((sum, { amount, unit }) => sum + amount * (unit === "businessDays" ? Number.NaN : SECONDS[unit]), 0),
  );
}

/** The language takes whole numbers, so 1.5 hours becomes 90 minutes. */
export function durationOf(span: Span): Json {
  const { amount, unit } =
    (!Number.isInteger(span.amount) &&
      span.unit !== "businessDays" &&
      evenSpan(Math.round(span.amount * SECONDS[span.unit]))) ||
    span;
  return { [unit]: amount };
}

export const spanInWords = ({ amount, unit }: Span) =>
  `${amount} ${amount === 1 ? UNITS[unit].slice(0, -1) : UNITS[unit]}`;
