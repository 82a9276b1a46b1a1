import { isObject, type Json, type JsonObject, objectIn, own } from "../../base/json.ts";

type Fields = Readonly<Record<string, Shape | undefined>>;

/** What is known of a value before the workflow runs. The more is known, the plainer the jq that reads it can be. */
export type Shape = { mayBeNull?: boolean } & (
  | { type: "text" | "integer" | "boolean" | "null" }
  /** A float, even if it is whole: dividing it keeps the fraction. */
  | { type: "number" }
  | { type: "list"; item?: Shape }
  /** `fields` are there, spelt as the value spells them. Any other is looked up at run time, and has the shape `others`. */
  | { type: "object"; fields: Fields; others?: Shape }
  /** Of any type, but a float if it is a number, as a SharePoint column is. */
  | { type: "column" }
);

export const TEXT: Shape = { type: "text" };
export const INTEGER: Shape = { type: "integer" };
export const FLOAT: Shape = { type: "number" };
export const BOOLEAN: Shape = { type: "boolean" };

/** Shapes share their parts, so following one to its end could take exponential time. */
const MAX_LEVELS = 4;
const MAX_SCHEMA_LEVELS = 20;

export const orNull = (shape: Shape | undefined): Shape | undefined => shape && { ...shape, mayBeNull: true };

/** Whether the value is sure to have one of these types. */
export const isSurely = (shape: Shape | undefined, ...types: Shape["type"][]) =>
  shape !== undefined && !shape.mayBeNull && types.includes(shape.type);

/** Whether the value can have one of these types. */
export const mayBe = (shape: Shape | undefined, ...types: Shape["type"][]) =>
  shape === undefined || shape.type === "column" || types.includes(shape.type);

/** What is known of a value that has one shape or the other. */
export function eitherShape(a: Shape | undefined, b: Shape | undefined, levels = MAX_LEVELS): Shape | undefined {
  if (a === b) return a;
  if (a === undefined || b === undefined || levels === 0) return undefined;
  if (a.type === "null" || b.type === "null") return orNull(a.type === "null" ? b : a);
  const nullable = a.mayBeNull || b.mayBeNull ? { mayBeNull: true } : {};
  if (a.type === "list" && b.type === "list")
    return { type: "list", item: eitherShape(a.item, b.item, levels - 1), ...nullable };
  if (a.type === "object" && b.type === "object") {
    const shared = Object.keys(a.fields).filter((key) => Object.hasOwn(b.fields, key));
    const fields = shared.map((key) => [key, eitherShape(a.fields[key], b.fields[key], levels - 1)]);
    return { type: "object", fields: Object.fromEntries(fields), ...nullable };
  }
  if (a.type === b.type) return { type: a.type, ...nullable } as Shape;
  // As in `if(empty(x), 0, float(x))`, where the integer only stands in for a float.
  return [a, b].every(({ type }) => type === "integer" || type === "number") ? { ...FLOAT, ...nullable } : undefined;
}

/** A schema's `number` may be an integer or a float, so it has no shape. */
const SCALARS: Record<string, Shape> = { string: TEXT, integer: INTEGER, boolean: BOOLEAN };

/**
 * The shape of a value that has been checked against a JSON Schema. A value that was not checked has no shape. Only
 * required properties count: another may be missing, or be there in another case and so with any type.
 */
export function shapeOfSchema(schema: Json | undefined, levels = MAX_SCHEMA_LEVELS): Shape | undefined {
  if (!isObject(schema) || levels === 0) return undefined;
  const types = [schema.type].flat().map((each) => String(each).toLowerCase());
  const [type = "", ...more] = types.filter((each) => each !== "null");
  if (more.length > 0) return undefined;
  const properties = objectIn(schema.properties);
  const required = Array.isArray(schema.required) ? schema.required.map(String) : [];
  const field = (key: string) => [key, shapeOfSchema(own(properties, key), levels - 1)];
  let shape = own(SCALARS, type);
  if (type === "array") shape = { type: "list", item: shapeOfSchema(schema.items, levels - 1) };
  if (type === "object") shape = { type: "object", fields: Object.fromEntries(required.map(field)) };
  return types.includes("null") ? orNull(shape) : shape;
}

/** The shape of what a form sends. Its schema gives the name and type of each field, and any of them may be empty. */
export function shapeOfForm({ properties }: JsonObject): Shape {
  const fields = Object.entries(objectIn(properties));
  return {
    type: "object",
    fields: Object.fromEntries(fields.map(([key, each]) => [key, orNull(shapeOfSchema(each))])),
  };
}
