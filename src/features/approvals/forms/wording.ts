// What is wrong with a value, in words for the person who typed it.
import { type Json, own } from "../../../base/json.ts";
import type { Mistake } from "../../../sandbox/mistakes.ts";
import { FORMAT_EXAMPLES, inWords, shown } from "./display.ts";

const MAX_LISTED = 10;
const EMPTY = "Leave this empty.";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number, such as 1234.5",
  integer: "a whole number, such as 1234",
  boolean: "true or false",
  array: 'a list, such as ["a", "b"]',
  object: 'named values, such as {"name": "value"}',
  null: "nothing",
};

const FORMATS: Record<string, string> = {
  date: "a date",
  time: "a time with its zone",
  "date-time": "a date and time with its zone",
  email: "a mail address",
  uri: "a full web address",
  url: "a full web address",
};

const counted = (count: Json, thing: string) => `${count} ${thing}${count === 1 ? "" : "s"}`;
const listOf = (value: Json) => (Array.isArray(value) ? value : [value]);
const suchAs = (example: Json | undefined) => (example === undefined ? "" : `, such as ${shown(example)}`);

function oneAmong(values: Json[]): string {
  if (values.length > MAX_LISTED) return "Choose one of the values on offer.";
  if (values.length > 1) return `Choose one of: ${values.map(inWords).join(", ")}.`;
  return values[0] === true ? "This must be confirmed." : `This must be ${inWords(values[0])}.`;
}

const WORDING: Record<string, (wanted: Json, example?: Json) => string> = {
  required: () => "Fill this in.",
  type: (types) => {
    const named = listOf(types).filter((type, _index, all) => type !== "null" || all.length === 1);
    return `Enter ${named.map((type) => own(TYPES, shown(type))).join(", or ")}.`;
  },
  enum: (values) => oneAmong(listOf(values)),
  minimum: (limit) => `Enter ${limit} or more.`,
  maximum: (limit) => `Enter ${limit} or less.`,
  exclusiveMinimum: (limit) => `Enter more than ${limit}.`,
  exclusiveMaximum: (limit) => `Enter less than ${limit}.`,
  multipleOf: (step) => {
    const places = /^0\.(0*1)$/.exec(shown(step))?.[1]?.length;
    return places ? `Use at most ${counted(places, "decimal place")}.` : `Enter a multiple of ${step}.`;
  },
  minLength: (limit) => `Use at least ${counted(limit, "character")}.`,
  maxLength: (limit) => `Use at most ${counted(limit, "character")}.`,
  pattern: (_pattern, example) => `Enter this in the expected format${suchAs(example)}.`,
  format: (format, example = own(FORMAT_EXAMPLES, shown(format))) =>
    `Enter ${own(FORMATS, shown(format)) ?? "this in the expected format"}${suchAs(example)}.`,
  formatMinimum: (limit) => `Enter ${limit} or later.`,
  formatMaximum: (limit) => `Enter ${limit} or earlier.`,
  formatExclusiveMinimum: (limit) => `This must be after ${limit}.`,
  formatExclusiveMaximum: (limit) => `This must be before ${limit}.`,
  minItems: (limit) => `Give at least ${limit}.`,
  maxItems: (limit) => `Give at most ${limit}.`,
  uniqueItems: () => "Give each only once.",
  contains: () => "The list lacks an item that it must have, or has too many of them.",
  minProperties: (limit) => `Fill in at least ${counted(limit, "field")}.`,
  maxProperties: (limit) => `Fill in at most ${counted(limit, "field")}.`,
  unwanted: () => `This does not go with the rest of the answer. ${EMPTY}`,
  oneOf: () => "This fits more than one of the alternatives. Fill in only one of them.",
};

/** `labelAt` names the field at a pointer into the data. */
export function plainWords({ rule, wanted = null, example, instead }: Mistake, labelAt: (pointer: string) => string) {
  if (instead?.length) return `Fill this in, or else ${instead.map(labelAt).join(" or ")}.`;
  return own(WORDING, rule)?.(wanted, example) ?? "This value is not allowed here.";
}
