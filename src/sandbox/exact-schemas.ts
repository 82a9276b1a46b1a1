// Ajv knows only doubles. So it is given copies in which each bigint is rounded, and the keywords that compare numbers
// are replaced by ones that look at the originals.
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { asPrinted, isNumber } from "../base/integers.ts";
import { canonicalJson, type Json, type JsonObject } from "../base/json.ts";

type Context = Parameters<ValidateFunction>[1];
type Violation = Pick<ErrorObject, "message"> & Partial<Pick<ErrorObject, "params">>;
/** Takes the keyword's value, and gives the test of the data. */
type Keyword = (given: Json) => (data: Json) => Violation | undefined;

const originals = new WeakMap<object, object>();

export function rounded(value: JsonObject): JsonObject;
export function rounded(value: Json): Json;
export function rounded(value: Json): Json {
  if (typeof value === "bigint") return Math.max(-Number.MAX_VALUE, Math.min(Number(value), Number.MAX_VALUE));
  if (typeof value !== "object" || value === null) return value;
  const copy = Array.isArray(value)
    ? value.map(rounded)
    : Object.fromEntries(Object.entries(value).map(([key, child]) => [key, rounded(child)]));
  originals.set(copy, value);
  return copy;
}

const originalAt = (holder: object, key: string | number): Json => Reflect.get(originals.get(holder) ?? holder, key);

const numeric =
  (rule: string, holds: (data: number | bigint, given: number | bigint) => boolean): Keyword =>
  (given) =>
  (data) =>
    isNumber(data) && isNumber(given) && !holds(asPrinted(data), asPrinted(given))
      ? { message: `must be ${rule} ${given}`, params: { limit: given } }
      : undefined;

const isWhole = (value: number | bigint) => typeof value === "bigint" || Number.isInteger(value);

/** The number that is printed, as digits and a power of ten. */
function asDecimal(value: number | bigint): [digits: bigint, exponent: number] {
  const [mantissa = "", exponent = 0] = String(value).split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** In binary, 19.99 / 0.01 is not whole. So this divides the decimals, as a person would. */
function isMultiple(data: number | bigint, step: number | bigint): boolean {
  // A step such as a third has no decimal form, and only the quotient finds its multiples.
  if (!isWhole(step) && Number.isSafeInteger(Number(data) / Number(step))) return true;
  if ([data, step].some((each) => typeof each === "number" && !Number.isFinite(each))) return false;
  const [[digits, exponent], [stepDigits, stepExponent]] = [asDecimal(data), asDecimal(step)];
  const scale = 10n ** BigInt(Math.abs(exponent - stepExponent));
  return (exponent < stepExponent ? digits % (stepDigits * scale) : (digits * scale) % stepDigits) === 0n;
}

export const withDecimalSteps = (ajv: Ajv): Ajv =>
  ajv.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    errors: false,
    error: { message: ({ schema }) => `must be multiple of ${schema}` },
    validate: (step: number, data: number) => isMultiple(data, step),
  });

function among(allowed: Json[], violation: Violation): ReturnType<Keyword> {
  const texts = new Set(allowed.map(canonicalJson));
  return (data) => (texts.has(canonicalJson(data)) ? undefined : violation);
}

function duplicateIn(items: Json[]): Violation | undefined {
  const seen = new Map<string, number>();
  for (const [index, text] of items.map(canonicalJson).entries()) {
    if (seen.has(text))
      return { message: `must NOT have duplicate items (items ## ${seen.get(text)} and ${index} are identical)` };
    seen.set(text, index);
  }
  return undefined;
}

/** The messages are Ajv's own. */
const KEYWORDS: Record<string, Keyword> = {
  minimum: numeric(">=", (data, limit) => data >= limit),
  maximum: numeric("<=", (data, limit) => data <= limit),
  exclusiveMinimum: numeric(">", (data, limit) => data > limit),
  exclusiveMaximum: numeric("<", (data, limit) => data < limit),
  multipleOf: numeric("multiple of", isMultiple),
  const: (given) => among([given], { message: "must be equal to constant", params: { allowedValue: given } }),
  enum: (given) =>
    among(Array.isArray(given) ? given : [], {
      message: "must be equal to one of the allowed values",
      params: { allowedValues: given },
    }),
  uniqueItems: (given) => (data) => (given && Array.isArray(data) ? duplicateIn(data) : undefined),
};

/** Gives an Ajv the keywords that tell large integers apart. Its schemas must be `rounded`. */
export function withExactKeywords(ajv: Ajv): Ajv {
  for (const [keyword, testOf] of Object.entries(KEYWORDS)) {
    ajv.removeKeyword(keyword).addKeyword({
      keyword,
      compile(_rounded, schema) {
        const test = testOf(originalAt(schema, keyword));
        const validate: { (data: Json, context?: Context): boolean; errors?: Partial<ErrorObject>[] } = (
          data,
          context,
        ) => {
          // Under `propertyNames` the data is a key, which its context does not lead to.
          const isInHolder = typeof data !== "string" && context?.parentData !== undefined;
          const violation = test(isInHolder ? originalAt(context.parentData, context.parentDataProperty) : data);
          validate.errors = violation && [{ keyword, params: {}, ...violation }];
          return violation === undefined;
        };
        return validate;
      },
    });
  }
  return ajv;
}

export function validateExactly(validate: ValidateFunction, value: Json): boolean {
  // In a list, so that a number by itself has a holder in which to find its original.
  const holder = rounded([value]) as Json[];
  return validate(holder[0], {
    parentData: holder,
    parentDataProperty: 0,
    rootData: holder,
    instancePath: "",
    dynamicAnchors: {},
  });
}
