// What a JSON Schema says of one value, once its references and combinations have been followed. A shape only guides
// the drawing of a form. It may allow more than the schema does, since the schema itself checks each answer.
import { canonicalJson, isObject, type Json, type JsonObject, objectIn, own } from "../../../base/json.ts";

export interface Option {
  value: Json;
  label?: string;
}

/** A property may be described for every value, for some cases only, or both. */
export interface Property {
  always: Json[];
  sometimes: Json[];
  /** The cases, such as an `if` or a branch of `oneOf`, that decide whether it is wanted. */
  cases: Json[];
}

export interface Shape {
  /** Without it, any type will do. If it is empty, no value fits. */
  types?: string[];
  options?: Option[];
  /** Keywords such as `title` and `format`. */
  notes: JsonObject;
  properties: Map<string, Property>;
  required: Set<string>;
  items: Json[];
  /** The schema says more than could be followed. */
  isOpaque?: boolean;
}

/** A form is drawn outside the sandbox, so references that multiply must not be followed to their end. */
const MAX_WORK = 100_000;
/** Against one for each of its properties and options. */
const WORK_OF_SCHEMA = 10;
const MAX_LEVELS = 40;

const NOTES = `title description default examples format maxLength minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf minItems maxItems prefixItems minProperties additionalProperties patternProperties`.split(/\s+/);

const anything = (): Shape => ({ notes: {}, properties: new Map(), required: new Set(), items: [] });
const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);
const entriesOf = (value: Json | undefined) => Object.entries(objectIn(value));
const namesIn = (value: Json | undefined) => listOf(value).filter((name) => typeof name === "string");

export const fitsNothing = ({ types, options }: Shape) => types?.length === 0 || options?.length === 0;
const isOnlyNull = ({ types }: Shape) => types?.length === 1 && types[0] === "null";

function stated(schema: JsonObject): Shape {
  const { type, title, items } = schema;
  const required = new Set(namesIn(schema.required));
  const properties = new Map<string, Property>();
  for (const [name, part] of entriesOf(schema.properties))
    properties.set(name, { always: [part], sometimes: [], cases: [] });
  const dependent = [...entriesOf(schema.dependentRequired), ...entriesOf(schema.dependencies)];
  for (const name of [...required, ...dependent.flatMap(([, names]) => namesIn(names))]) {
    const others = isObject(schema.additionalProperties) && !schema.patternProperties;
    const always = others ? [schema.additionalProperties ?? true] : [];
    if (!properties.has(name)) properties.set(name, { always, sometimes: [], cases: [] });
  }
  const values = schema.const === undefined ? schema.enum : [schema.const];
  const label = listOf(values).length === 1 && typeof title === "string" ? title : undefined;
  return {
    // `nullable` is OpenAPI's word, which the validator also knows.
    types: type === undefined ? undefined : namesIn([type, schema.nullable === true ? "null" : []].flat()),
    options: Array.isArray(values) ? values.map((value) => ({ value, label })) : undefined,
    notes: Object.fromEntries(NOTES.flatMap((key) => (schema[key] === undefined ? [] : [[key, schema[key]]]))),
    properties,
    required,
    items: isObject(items) ? [items] : [],
    isOpaque: Array.isArray(items) || "prefixItems" in schema || "$dynamicRef" in schema,
  };
}

function commonTypes(first: string[], second: string[]): string[] {
  const within = (types: string[]) => (type: string) =>
    types.includes(type) || (type === "integer" && types.includes("number"));
  return [...new Set([...first.filter(within(second)), ...second.filter(within(first))])];
}

function commonOptions(first: Option[], second: Option[]): Option[] {
  const others = new Map(second.map((option) => [canonicalJson(option.value), option]));
  return first.flatMap(({ value, label }) => {
    const other = others.get(canonicalJson(value));
    return other ? { value, label: label ?? other.label } : [];
  });
}

/** Narrows `shape` to what also fits `other`. */
function narrow(shape: Shape, other: Shape): void {
  const { types, options } = shape;
  shape.types = types && other.types ? commonTypes(types, other.types) : (types ?? other.types);
  shape.options = options && other.options ? commonOptions(options, other.options) : (options ?? other.options);
  shape.notes = { ...other.notes, ...shape.notes };
  shape.items.push(...other.items);
  shape.isOpaque ||= other.isOpaque;
  for (const name of other.required) shape.required.add(name);
  for (const [name, added] of other.properties) {
    const property = shape.properties.get(name) ?? { always: [], sometimes: [], cases: [] };
    property.always.push(...added.always);
    property.sometimes.push(...added.sometimes);
    property.cases.push(...added.cases);
    shape.properties.set(name, property);
  }
}

function propertiesOfAny(branches: Shape[]): Shape["properties"] {
  const found = new Map<string, Property[]>();
  for (const [name, property] of branches.flatMap(({ properties }) => [...properties]))
    found.get(name)?.push(property) ?? found.set(name, [property]);
  return new Map(
    [...found].map(([name, all]): [string, Property] => {
      const described = all.flatMap(({ always }) => (always.length > 0 ? { allOf: always } : []));
      const sometimes = all.flatMap((each) => each.sometimes);
      const cases = all.flatMap((each) => each.cases);
      return described.length === branches.length
        ? [name, { always: [{ anyOf: described }], sometimes, cases: [] }]
        : [name, { always: [], sometimes: [...described, ...sometimes], cases }];
    }),
  );
}

/** What fits at least one of the branches. */
function anyOf(all: Shape[]): Shape {
  const branches = all.filter((branch) => !fitsNothing(branch));
  const filled = branches.filter((branch) => !isOnlyNull(branch));
  const [first] = filled;
  if (first === undefined) return { ...anything(), types: branches.length > 0 ? ["null"] : [] };
  const options = branches.flatMap((each) => each.options ?? { value: null });
  const typed = branches.map((each) => each.types ?? each.options?.map(({ value }) => typeOf(value)));
  const isShared = ([key, value]: [string, Json]) => filled.every(({ notes }) => notes[key] === value);
  return {
    types: typed.includes(undefined) ? undefined : [...new Set(typed.flatMap((types) => types ?? []))],
    options: filled.every((each) => each.options)
      ? [...new Map(options.map((option) => [canonicalJson(option.value), option])).values()]
      : undefined,
    notes: Object.fromEntries(Object.entries(first.notes).filter(isShared)),
    properties: propertiesOfAny(filled),
    required: new Set([...first.required].filter((name) => filled.every(({ required }) => required.has(name)))),
    items: filled.every(({ items }) => items.length > 0)
      ? [{ anyOf: filled.map(({ items }) => ({ allOf: items })) }]
      : [],
    isOpaque: filled.some(({ isOpaque }) => isOpaque),
  };
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  return Array.isArray(value) ? "array" : typeof value;
}

/** The parts of a schema that a `$ref` can name by `$id` or `$anchor`. */
function namedParts(root: Json): Map<string, Json> {
  const named = new Map<string, Json>();
  const parts = [root];
  for (const part of parts) {
    if (typeof part !== "object" || part === null) continue;
    if (isObject(part) && typeof part.$id === "string") named.set(part.$id.replace(/#$/, ""), part);
    if (isObject(part) && typeof part.$anchor === "string") named.set(`#${part.$anchor}`, part);
    for (const child of Object.values(part)) parts.push(child);
  }
  return named;
}

function percentDecoded(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? text;
}

/** Reads the parts of one schema. */
export class Shapes {
  readonly #root: Json;
  readonly #named: Map<string, Json>;
  #workLeft = MAX_WORK;

  constructor(root: Json) {
    this.#root = root;
    this.#named = namedParts(root);
  }

  of(schema: Json | undefined, level = 0): Shape {
    if (schema === false) return { ...anything(), types: [] };
    if (schema === true) return anything();
    if (!isObject(schema) || level > MAX_LEVELS || this.#workLeft < 0) return { ...anything(), isOpaque: true };
    const read = (part: Json | undefined) => this.of(part, level + 1);
    const shape = stated(schema);
    if (typeof schema.$ref === "string") narrow(shape, read(this.#target(schema.$ref)));
    for (const part of listOf(schema.allOf)) narrow(shape, read(part));
    const inCase = (part: Json, when: Json | undefined) => {
      const branch = read(part);
      if (when !== undefined) for (const property of branch.properties.values()) property.cases.push(when);
      return branch;
    };
    for (const branches of [schema.oneOf, schema.anyOf])
      if (Array.isArray(branches)) narrow(shape, anyOf(branches.map((branch) => inCase(branch, branch))));
    const dependent = [...entriesOf(schema.dependentSchemas), ...entriesOf(schema.dependencies)];
    const conditional = [
      [schema.if],
      [schema.then, schema.if],
      [schema.else, true],
      ...dependent.map(([, part]) => [part, true]),
    ];
    for (const [part, when] of conditional)
      if (isObject(part))
        narrow(shape, { ...anything(), properties: propertiesOfAny([inCase(part, when), anything()]) });
    this.#workLeft -= WORK_OF_SCHEMA + shape.items.length + (shape.options?.length ?? 0);
    for (const { always, sometimes, cases } of shape.properties.values())
      this.#workLeft -= 1 + always.length + sometimes.length + cases.length;
    return shape;
  }

  /** What holds in every case comes first. What holds only in some fills the gaps. */
  ofProperty({ always, sometimes }: Property): Shape {
    const shape = this.of({ allOf: always });
    if (sometimes.length === 0) return shape;
    const inSome = anyOf(sometimes.map((part) => this.of(part)));
    if (always.length === 0 && !fitsNothing(inSome)) return inSome;
    narrow(shape, { ...anything(), properties: propertiesOfAny([inSome, anything()]) });
    return { ...shape, types: shape.types ?? (fitsNothing(inSome) ? undefined : inSome.types) };
  }

  #target(reference: string): Json | undefined {
    const [base = "", fragment = ""] = reference.split("#");
    if (fragment !== "" && !fragment.startsWith("/")) return this.#named.get(`#${fragment}`);
    const keys = percentDecoded(fragment).split("/").slice(1);
    return keys.reduce<Json | undefined>(
      (part, key) =>
        typeof part === "object" ? own(part as JsonObject, key.replaceAll("~1", "/").replaceAll("~0", "~")) : undefined,
      base === "" ? this.#root : this.#named.get(base),
    );
  }
}
