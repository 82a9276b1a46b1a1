// The fields that a person fills in for a JSON Schema. The mailed page and the console both draw these.
import { isNumber } from "../../../base/integers.ts";
import { isObject, type Json, type JsonObject, own, toJson } from "../../../base/json.ts";
import { FORMAT_EXAMPLES, inWords, shown } from "./display.ts";
import { fitsNothing, type Shape, Shapes, typeOf } from "./shape.ts";

/** What was typed, by the name of its control. It is undefined for a form that has not been sent yet. */
export type Typed = URLSearchParams | undefined;

interface Offer {
  /** What the control sends. */
  text: string;
  label: string;
  value: Json;
}

export interface Field {
  /** `lines` is a list typed one item to a line, `rows` a list of groups, and `fixed` has only one possible value. */
  kind: "text" | "long" | "json" | "box" | "choice" | "choices" | "lines" | "fixed" | "group" | "rows";
  /** The name of its control, such as `data.address.zip`. */
  name: string;
  /** Its key in the group that holds it. */
  key: string;
  label: string;
  hint?: string;
  isRequired: boolean;
  /** The JSON types that its text, or each of its lines, may be read as. */
  types: string[];
  inputType?: "date" | "email" | "url";
  inputMode?: "numeric" | "decimal";
  offers: Offer[];
  /** What it holds now: what was typed, or else its default. */
  texts: string[];
  children: Field[];
  /** Of `rows`: whether another one may be added. */
  hasRoom?: boolean;
}

/** Past these, a group is typed as JSON. */
const [MAX_FIELDS, MAX_LEVELS] = [900, 4];
const MAX_ROWS = 50;
const LONG_TEXT = 200;
const ANY_TYPE = ["string", "number", "boolean", "null", "object", "array"];

interface Place {
  name: string;
  key: string;
  label: string;
  level: number;
  isRequired: boolean;
  /** Whether it is wanted depends on other answers, so it must be possible to leave it out. */
  isConditional?: boolean;
  when?: string;
  initial?: Json;
}

const textIn = (value: Json | undefined) => (typeof value === "string" && value.trim() ? value : undefined);
const countIn = (value: Json | undefined, otherwise: number) => (typeof value === "number" ? value : otherwise);

/** A schema without `type` has the one that its other keywords speak of. */
function typesOf({ types, options, notes, properties, items, isOpaque }: Shape, level: number): string[] {
  if (types) return types;
  if (options) return [...new Set(options.map(({ value }) => typeOf(value)))];
  if (properties.size > 0) return ["object"];
  if (isOpaque) return ANY_TYPE;
  if (items.length > 0 || notes.minItems !== undefined) return ["array"];
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = notes;
  if ([minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf].some(isNumber)) return ["number"];
  return [level === 0 ? "object" : "string"];
}

function offersOf({ options = [{ value: true }, { value: false }] }: Shape): Offer[] {
  const taken = new Set([""]);
  return options.map(({ value, label }) => {
    // The text "1" and the number 1 may both be on offer.
    let text = value === "" ? toJson(value) : shown(value);
    while (taken.has(text)) text += "'";
    taken.add(text);
    return { text, value, label: label ?? inWords(value) };
  });
}

/** An object whose keys the person must make up cannot be drawn as fields. */
function hasOwnKeys({ notes, properties }: Shape, level: number): boolean {
  if (countIn(notes.minProperties, 0) > properties.size) return true;
  return properties.size === 0 && (level > 0 || isObject(notes.additionalProperties) || "patternProperties" in notes);
}

function textControl(types: string[], notes: JsonObject): Partial<Field> {
  const { format, minimum, exclusiveMinimum } = notes;
  if (types.includes("string")) {
    if (countIn(notes.maxLength, 0) > LONG_TEXT || shown(notes.default).includes("\n")) return { kind: "long" };
    return { inputType: format === "uri" ? "url" : format === "date" || format === "email" ? format : undefined };
  }
  // A phone's number pad has no minus sign.
  const isPositive = countIn(minimum ?? exclusiveMinimum, -1) >= 0;
  return isPositive ? { inputMode: types.includes("number") ? "decimal" : "numeric" } : {};
}

function helpFor({ kind, inputType }: Field, { examples, format }: JsonObject): string | undefined {
  if (kind === "lines") return "One on each line.";
  if (kind === "json") return "Write this as JSON.";
  if (kind !== "text" || inputType) return undefined;
  const example = Array.isArray(examples) ? examples[0] : own(FORMAT_EXAMPLES, shown(format));
  return example === undefined ? undefined : `For example: ${shown(example)}`;
}

function initialTexts({ kind, offers }: Field, initial: Json | undefined): string[] {
  if (initial === undefined) return [];
  const picked = (value: Json) => offers.find((offer) => toJson(offer.value) === toJson(value))?.text ?? shown(value);
  if (kind === "choices") return [initial].flat().map(picked);
  if (kind === "lines") return [[initial].flat().map(shown).join("\n")];
  return kind === "group" || kind === "rows" || (initial === null && kind !== "choice") ? [] : [picked(initial)];
}

class Drawing {
  readonly shapes: Shapes;
  readonly #typed: Typed;
  readonly #names = new Set<string>();

  constructor(schema: Json, typed: Typed) {
    this.shapes = new Shapes(schema);
    this.#typed = typed;
  }

  field(shape: Shape, given: Place): Field {
    const { notes } = shape;
    const place = { ...given, initial: given.initial ?? (given.isConditional ? undefined : notes.default) };
    const { name, key, isRequired } = place;
    const [label, types] = [textIn(notes.title) ?? place.label, typesOf(shape, place.level)];
    const plain: Field = { kind: "text", name, key, label, isRequired, types, offers: [], texts: [], children: [] };
    const field = { ...plain, ...this.#control(shape, types, { ...place, label }) };
    const hint = [place.when, textIn(notes.description), helpFor(field, notes)].filter(Boolean).join(" ");
    return {
      ...field,
      hint: hint || undefined,
      texts: this.#typed?.getAll(name) ?? initialTexts(field, place.initial),
    };
  }

  #control(shape: Shape, types: string[], place: Place): Partial<Field> {
    const isOnly = (type: string) => types.includes(type) && types.every((each) => each === type || each === "null");
    const { options } = shape;
    const isBox = types.join() === "boolean" && (options?.some(({ value }) => value === true) ?? true);
    if (isBox && !place.isConditional) return { kind: "box", offers: offersOf(shape) };
    if (options?.length === 1 && place.isRequired) return { kind: "fixed", offers: offersOf(shape) };
    if (options || isOnly("boolean")) return { kind: "choice", offers: offersOf(shape) };
    const hasRoom = place.level <= MAX_LEVELS && this.#names.size < MAX_FIELDS;
    const isGroup = isOnly("object") || (place.level === 0 && types.includes("object") && shape.properties.size > 0);
    if (isGroup && hasRoom && !hasOwnKeys(shape, place.level) && !(shape.isOpaque && !shape.properties.size))
      return { kind: "group", children: this.#members(shape, place) };
    if (isOnly("array") && hasRoom && !shape.isOpaque) return this.#list(shape, place);
    const isScalar = types.every((type) => type !== "object" && type !== "array");
    return isScalar ? textControl(types, shape.notes) : { kind: "json" };
  }

  #members({ properties, required }: Shape, place: Place): Field[] {
    // A key with a dot could be mistaken for a nested field. The outer one keeps the plain name.
    const named = [...properties].map(([key, property]) => ({ key, property, name: this.#name(place.name, key) }));
    const shaped = named.map((each) => ({ ...each, shape: this.shapes.ofProperty(each.property) }));
    const labels = new Map(shaped.map(({ key, shape }) => [key, textIn(shape.notes.title) ?? key]));
    return shaped.flatMap(({ key, name, property: { cases }, shape }) => {
      if (fitsNothing(shape)) return [];
      const isRequired = required.has(key);
      const isConditional = !isRequired && cases.length > 0;
      const when = isConditional ? this.#whenNeeded(key, cases, labels) : undefined;
      const initial = isObject(place.initial) ? own(place.initial, key) : undefined;
      return this.field(shape, {
        name,
        key,
        label: key,
        level: place.level + 1,
        isRequired,
        isConditional,
        when,
        initial,
      });
    });
  }

  /** Such as "Applies if Payment is card.", where the case is that simple. */
  #whenNeeded(key: string, [only, ...others]: Json[], labels: Map<string, string>): string | undefined {
    if (others.length > 0) return undefined;
    const { properties, notes } = this.shapes.of(only);
    const terms = [...properties].flatMap(([other, { always }]) => {
      const { options } = this.shapes.of({ allOf: always });
      return other === key || options?.length !== 1
        ? []
        : `${labels.get(other) ?? other} is ${inWords(options[0]?.value)}`;
    });
    if (terms.length > 0) return `Applies if ${terms.join(" and ")}.`;
    return textIn(notes.title) && `Applies to: ${notes.title}.`;
  }

  #list({ items, notes }: Shape, place: Place): Partial<Field> {
    const item = this.shapes.of({ allOf: items });
    if (item.options) return { kind: "choices", offers: offersOf(item) };
    const types = typesOf(item, 1);
    if (types.every((type) => type !== "object" && type !== "array")) return { kind: "lines", types };
    const [least, most] = [countIn(notes.minItems, 1), Math.min(countIn(notes.maxItems, MAX_ROWS), MAX_ROWS)];
    if (item.properties.size === 0 || least > MAX_ROWS) return { kind: "json" };
    const initial = Array.isArray(place.initial) ? place.initial : [];
    const count = Math.min(Math.max(least, 1, this.#typed ? this.#rowsIn(place.name) : initial.length), most);
    const children: Field[] = [];
    for (let index = 0; index < count && this.#names.size < MAX_FIELDS; index++) {
      const name = this.#name(place.name, String(index));
      const label = `${textIn(item.notes.title) ?? place.label} ${index + 1}`;
      const row = { name, key: "", label, level: place.level + 1, isRequired: false, initial: initial[index] };
      children.push({ ...this.field(item, row), label });
    }
    return { kind: "rows", children, hasRoom: children.length < most && this.#names.size < MAX_FIELDS };
  }

  /** The rows that were sent, and one more if that was asked for. */
  #rowsIn(name: string): number {
    let count = 0;
    for (const key of this.#typed?.keys() ?? []) {
      const index = key.startsWith(`${name}.`) ? Number.parseInt(key.slice(name.length + 1), 10) : -1;
      if (index >= count) count = index + 1;
    }
    return this.#typed?.get("more") === name ? Math.max(count, 1) + 1 : count;
  }

  #name(outer: string, key: string): string {
    // A browser changes line breaks and quotes in the name of a control.
    let name = `${outer}.${key.replace(/[\p{Cc}"]/gu, "_")}`;
    while (this.#names.has(name)) name += "_";
    this.#names.add(name);
    return name;
  }
}

/** The field for the whole value. As a rule it is a group, whose children are what a person sees. */
export function formOf(schema: Json | undefined = true, typed?: Typed): Field {
  const drawing = new Drawing(schema, typed);
  return drawing.field(drawing.shapes.of(schema), {
    name: "data",
    key: "",
    label: "Answer",
    level: 0,
    isRequired: true,
  });
}

export const visibleFields = (form: Field) => (form.kind === "group" ? form.children : [form]);

export const allFields = (field: Field): Field[] => [field, ...field.children.flatMap(allFields)];

/** For a form that takes another's place: what was typed stays, and the other fields get their defaults. */
export function withDefaults(schema: Json | undefined, typed: URLSearchParams): URLSearchParams {
  const filled = new URLSearchParams(typed);
  for (const { name, texts } of allFields(formOf(schema)))
    if (!typed.has(name)) for (const text of texts) filled.append(name, text);
  return filled;
}

/** Whether to mark it as required. A box may be left unticked, unless it can only be true. */
export const isAskedFor = ({ isRequired, kind, offers }: Field) =>
  isRequired && kind !== "fixed" && kind !== "group" && (kind !== "box" || offers.length === 1);
