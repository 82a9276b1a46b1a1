// The JSON Schemas of flows. They are written by hand or made from a sample, and are often not valid.

import { isObject, type Json, type JsonObject, objectIn, own, toJson } from "../../base/json.ts";
import { listIn } from "./fields.ts";

const TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];

/** A definition doubles the `@` at the start of a name. */
const unescaped = (name: string) => name.replace(/^@@/, "@");

const unique = (values: Json[]) => [...new Map(values.map((each) => [toJson(each), each])).values()];

function isPattern(text: Json): boolean {
  try {
    return typeof text === "string" && Boolean(new RegExp(text, "u"));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return false;
  }
}

function keywordOf(key: string, value: Json, root: JsonObject): Json | undefined {
  const inner = (each: Json) => checksOf(each, root);
  switch (key) {
    case "type": {
      const types = unique(listIn(value).map((each) => String(each).toLowerCase()));
      if (types.length === 0 || !types.every((each) => TYPES.includes(String(each)))) return undefined;
      return types.length === 1 ? types[0] : types;
    }
    case "properties":
    case "definitions":
      return Object.fromEntries(Object.entries(objectIn(value)).map(([name, each]) => [unescaped(name), inner(each)]));
    case "required": {
      const names = listIn(value).flatMap((each) => (typeof each === "string" ? unescaped(each) : []));
      return names.length > 0 ? unique(names) : undefined;
    }
    case "items":
    case "not":
      return isObject(value) ? inner(value) : undefined;
    case "additionalProperties":
      return value === false ? false : isObject(value) ? inner(value) : undefined;
    case "allOf":
    case "anyOf":
    case "oneOf":
      return Array.isArray(value) && value.length > 0 ? value.map(inner) : undefined;
    case "enum":
      return Array.isArray(value) && value.length > 0 ? unique(value) : undefined;
    case "pattern":
      return isPattern(value) ? value : undefined;
    case "minimum":
    case "maximum":
      return typeof value === "number" ? value : undefined;
    case "uniqueItems":
      return value === true || undefined;
    case "$ref":
      return own(objectIn(root.definitions), /^#\/definitions\/([\w.-]+)$/.exec(String(value))?.[1] ?? "") && value;
    default:
      return COUNTS.includes(key) && Number.isInteger(value) && Number(value) >= 0 ? value : undefined;
  }
}

/** What a schema checks, as a valid schema. Annotations and keywords that make no sense are left out. */
export function checksOf(schema: Json | undefined, root = objectIn(schema)): JsonObject {
  const given = objectIn(schema);
  return Object.fromEntries(
    Object.entries(given).flatMap(([key, value]) => {
      // Without the patterns, the names that they allow would be refused.
      const kept = key === "additionalProperties" && given.patternProperties ? undefined : keywordOf(key, value, root);
      return kept === undefined ? [] : [[key, kept]];
    }),
  );
}

const SAMPLE_TEXTS: Record<string, string> = {
  email: "someone@example.com",
  date: "2030-01-15",
  "date-time": "2030-01-15T09:00:00Z",
  uri: "https://example.com/",
  byte: "c2FtcGxl",
};

/** For a text without a format, by the words of its name and title. */
const SAMPLES_BY_NAME: [RegExp, string][] = [
  [/zone/i, "UTC"],
  [/date|time/i, "2030-01-15T09:00:00Z"],
  [/mail|upn/i, "someone@example.com"],
  [/url|site.?address/i, "https://contoso.sharepoint.com/sites/example"],
  [/array|json/i, "[]"],
];

/** A value that fits the schema as the flow has it. */
export function sampleOf(given: Json | undefined, field = ""): Json {
  const schema = objectIn(given);
  const [choice] = listIn(schema.enum);
  if (choice !== undefined) return choice;
  const [type] = listIn(schema.type ?? (schema.properties ? "object" : "string"));
  switch (String(type).toLowerCase()) {
    case "object":
      return Object.fromEntries(
        Object.entries(objectIn(schema.properties)).map(([name, each]) => [unescaped(name), sampleOf(each, name)]),
      );
    case "array":
      return [sampleOf(schema.items)];
    case "integer":
    case "number":
      return 1;
    case "boolean":
      return true;
    default:
      return (
        own(SAMPLE_TEXTS, String(schema.format)) ??
        SAMPLES_BY_NAME.find(([words]) => words.test(`${field} ${schema.title}`))?.[1] ??
        String(schema.title ?? "sample")
      );
  }
}
