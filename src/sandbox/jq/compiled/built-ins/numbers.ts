// Functions of numbers, and of times given as numbers. Those that C and JavaScript may round differently, such as `pow`
// and `log`, are left to real jq.

import { isNumber } from "../../../../base/integers.ts";
import type { Json } from "../../../../base/json.ts";
import { isoTime } from "../../../../base/time.ts";
import { isInRange } from "../../dates/arguments.ts";
import { askJq, fail } from "../ask-jq.ts";
import { computed, doubleOf, readNumber, textOf } from "../values.ts";
import type { ValueFunctions } from "./all.ts";

const ofDouble = (work: (value: number) => number) => (input: Json) =>
  isNumber(input) ? computed(work(doubleOf(input))) : fail();

function toNumber(input: Json): Json {
  if (isNumber(input)) return typeof input === "bigint" ? input : doubleOf(input);
  const text = textOf(input);
  if (/^-?\d+(?:\.\d+)?$/.test(text)) return readNumber(text);
  // Real jq also reads forms such as "+1", ".5", "1e3" and "nan".
  return /^[-+]?(?:[\d.][\d.e+-]*|s?nan\d*|inf|infinity)$/i.test(text) ? askJq() : fail();
}

/** Where each of `strftime`'s directives is in an ISO time. */
const DIRECTIVES: Record<string, [from: number, to: number]> = {
  "%Y": [0, 4],
  "%m": [5, 7],
  "%d": [8, 10],
  "%F": [0, 10],
  "%H": [11, 13],
  "%M": [14, 16],
  "%S": [17, 19],
  "%T": [11, 19],
};

function strftime(input: Json, format: Json): string {
  const isTime = typeof input === "number" && input >= 0 && isInRange(input * 1000);
  if (!isTime || typeof format !== "string" || !/^[ -~]{1,80}$/.test(format)) return askJq();
  const iso = isoTime(Math.floor(input) * 1000);
  return format.replace(/%.?/g, (directive) => iso.slice(...(DIRECTIVES[directive] ?? askJq())));
}

const toDate = (input: Json) => strftime(input, "%FT%TZ");

export const NUMBER_FUNCTIONS: ValueFunctions = {
  "tonumber/0": toNumber,
  "floor/0": ofDouble(Math.floor),
  "ceil/0": ofDouble(Math.ceil),
  "trunc/0": ofDouble(Math.trunc),
  // C rounds a half away from zero, and JavaScript rounds it up.
  "round/0": ofDouble((value) => Math.sign(value) * Math.round(Math.abs(value))),
  "sqrt/0": ofDouble(Math.sqrt),
  "fabs/0": ofDouble(Math.abs),
  "abs/0": (input) => computed(Math.abs(doubleOf(input))),
  "strftime/1": strftime,
  "todate/0": toDate,
  "todateiso8601/0": toDate,
};
