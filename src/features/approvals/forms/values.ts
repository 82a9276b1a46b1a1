// Turns what was typed into a form's data, and finds the field that a refusal speaks of.
import { parseNumber } from "../../../base/integers.ts";
import { fromJson, isDeeperThan, isObject, type Json, own, pointerTo } from "../../../base/json.ts";
import { MAX_VALUE_LEVELS } from "../../../language/sizes.ts";
import { inWords } from "./display.ts";
import { type Field, formOf } from "./fields.ts";
import { typeOf } from "./shape.ts";

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function literalIn(text: string): Json | undefined {
  try {
    const value = DECIMAL.test(text) ? parseNumber(text) : fromJson(text);
    const isUsable = typeof value === "number" ? Number.isFinite(value) : !isDeeperThan(value, MAX_VALUE_LEVELS / 2);
    return isUsable ? value : undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

/** What does not parse stays text, so that the schema refuses it at its field. */
function parsed(types: readonly string[], text: string): Json {
  const value = types.join() === "string" ? undefined : literalIn(text.trim());
  if (value === undefined) return text;
  // A double drops the fraction of a long number, which must not make it a whole one.
  const type = typeOf(value) === "integer" && /\.\d*[1-9]\d*$/.test(text.trim()) ? "number" : typeOf(value);
  return types.includes(type) || (type === "integer" && types.includes("number")) ? value : text;
}

const filledIn = ({ texts }: Field) => texts.filter((text) => text.trim() !== "");

/** A fixed value is not the person's doing, so it does not count. */
const isTouched = (field: Field): boolean =>
  (field.kind !== "fixed" && filledIn(field).length > 0) || field.children.some(isTouched);

function typedValue({ kind, types, offers }: Field, texts: string[]): Json {
  const text = texts.at(-1) ?? "";
  const offered = (given: string) => offers.find((offer) => offer.text === given);
  const picked = (given: string) => (offered(given) ?? { value: parsed(types, given) }).value;
  if (kind === "choices" || kind === "lines") {
    // A program may post a whole list as JSON.
    const whole = offered(text) ? undefined : literalIn(text.trim());
    if (Array.isArray(whole)) return whole;
    const lines = texts.flatMap((each) => each.split("\n")).map((line) => line.trim());
    return kind === "choices" ? texts.map(picked) : lines.filter(Boolean).map(picked);
  }
  return kind === "box" && text === "on" ? true : picked(text);
}

/** What a field that was left empty stands for, in a group that is being given. */
function emptyValue({ kind, offers, types, isRequired }: Field, isComplete: boolean): Json | undefined {
  if (kind === "fixed") return offers[0]?.value;
  if (kind === "box") return offers.length > 1 || (isRequired && isComplete) ? false : undefined;
  if (!isRequired || !isComplete) return undefined;
  if (kind === "choices" || kind === "lines" || kind === "rows") return [];
  return types.includes("null") ? null : undefined;
}

export interface Filled {
  data?: Json;
  /** The name of the field for each place in an answer, such as `/data/amount`. */
  names: Map<string, string>;
}

/** Unless the form must be complete, one in which nothing is filled in gives no data. */
export function readForm(form: Field, isComplete: boolean): Filled {
  const names = new Map<string, string>();
  function read(field: Field, pointer: string): Json | undefined {
    const { kind, children, isRequired, types } = field;
    names.set(pointer, field.name);
    if (filledIn(field).length > 0) return typedValue(field, filledIn(field));
    // Rows that are left empty are dropped, so an item's index need not be that of its row.
    if (kind === "rows" && isTouched(field))
      return children.filter(isTouched).map((row, index) => read(row, pointerTo(pointer, index)) ?? null);
    if (kind !== "group" || !(isTouched(field) || (isRequired && isComplete && !types.includes("null"))))
      return emptyValue(field, isComplete);
    const members = children.map((child) => [child.key, read(child, pointerTo(pointer, child.key))] as const);
    return Object.fromEntries(members.flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));
  }
  const isGiven = isTouched(form) || (isComplete && (form.kind !== "group" || form.children.length > 0));
  return { data: isGiven ? read(form, "/data") : undefined, names };
}

/** Messages by the name of their field. One about a part of a field, such as a line, goes to that field. */
export function messagesByField(
  { names }: Filled,
  errors: readonly { pointer: string; message: string }[],
): Map<string, string> {
  const messages = new Map<string, string>();
  for (const { pointer, message } of errors) {
    const steps = pointer.split("/");
    const depth = steps.findLastIndex((_step, index) => names.has(steps.slice(0, index + 1).join("/")));
    const name = names.get(steps.slice(0, depth + 1).join("/")) ?? steps[1] ?? "";
    const inside = depth < 0 ? [] : steps.slice(depth + 1);
    const part = inside.map((step) => (/^\d+$/.test(step) ? `Item ${Number(step) + 1}` : step)).join(", ");
    messages.set(name, [messages.get(name), part && `${part}:`, message].filter(Boolean).join(" "));
  }
  return messages;
}

/** A page shows many answers to one form. */
const blankForms = new WeakMap<object, Field>();

function blankForm(schema: Json | undefined): Field | undefined {
  if (!isObject(schema)) return undefined;
  if (!blankForms.has(schema)) blankForms.set(schema, formOf(schema));
  return blankForms.get(schema);
}

/** An answer's data as pairs of a label and a text. */
export function labelledData(schema: Json | undefined, data: Json | undefined): [string, string][] {
  function pairs(field: Field | undefined, label: string, value: Json): [string, string][] {
    if (!isObject(value)) {
      const offerOf = (item: Json) => field?.offers.find((offer) => offer.value === item)?.label ?? item;
      return [[label || "Answer", inWords(Array.isArray(value) ? value.map(offerOf) : offerOf(value))]];
    }
    const children = new Map(field?.children.map((child) => [child.key, child]));
    return Object.keys(value).flatMap((key) => {
      const child = children.get(key);
      return pairs(child, `${label && `${label}, `}${child?.label ?? key}`, own(value, key) ?? null);
    });
  }
  return data === undefined ? [] : pairs(blankForm(schema), "", data);
}
