// Tenants' JSON Schemas.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { LRUCache } from "lru-cache";
import { fromJson, holdsLargeNumber, isObject, type Json, type JsonObject, pointerTo, toJson } from "../base/json.ts";
import { rounded, validateExactly, withDecimalSteps, withExactKeywords } from "./exact-schemas.ts";

const OPTIONS: Options = { strict: false, logger: false, ownProperties: true };

/** The checkers only validate schemas. Each is compiled by a new `Validator`, so that tenants cannot share an `$id`. */
const DIALECTS: Record<"draft7" | "draft2020", { Validator: typeof Ajv; checker: Ajv; exactChecker?: Ajv }> = {
  draft7: { Validator: Ajv, checker: new Ajv(OPTIONS) },
  draft2020: { Validator: Ajv2020, checker: new Ajv2020(OPTIONS) },
};

const cacheOf = (isExact: boolean) =>
  new LRUCache<string, ValidateFunction | string>({ max: 500, memoMethod: (text) => compile(fromJson(text), isExact) });

/** Ajv's own keywords are faster, so the exact ones are used only where a schema or a value has a large number. */
const [compiled, compiledExactly] = [cacheOf(false), cacheOf(true)];

function describe([error]: readonly ErrorObject[]): string {
  const extra = error?.params.additionalProperty ?? error?.params.allowedValues;
  return `${error?.instancePath || "the value"} ${error?.message}${extra === undefined ? "" : ` (${toJson(extra)})`}`;
}

const dialectOf = ($schema: Json | undefined) =>
  DIALECTS[typeof $schema === "string" && /draft-0[4-7]/.test($schema) ? "draft7" : "draft2020"];

const asMapping = (document: boolean | JsonObject): JsonObject =>
  typeof document === "boolean" ? { allOf: [document] } : document;

const newValidator = (Validator: typeof Ajv, options?: Options) =>
  formats.default(new Validator({ ...OPTIONS, ...options, meta: false, validateSchema: false }));

function compile(document: Json, isExact: boolean): ValidateFunction | string {
  if (typeof document !== "boolean" && !isObject(document)) return "it must be a mapping.";
  const { $schema, $async, ...given } = asMapping(document);
  if ($async !== undefined) return "$async is not a part of JSON Schema.";
  const dialect = dialectOf($schema);
  const schema = isExact ? rounded(given) : given;
  let { checker } = dialect;
  if (holdsLargeNumber(given)) checker = dialect.exactChecker ??= withExactKeywords(new dialect.Validator(OPTIONS));
  if (!checker.validateSchema(schema)) return `${describe(checker.errors ?? [])}.`;
  try {
    return (isExact ? withExactKeywords : withDecimalSteps)(newValidator(dialect.Validator)).compile(schema);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    return error.message;
  }
}

export function schemaProblem(schema: Json): string | undefined {
  const validate = (holdsLargeNumber(schema) ? compiledExactly : compiled).memo(toJson(schema));
  return typeof validate === "string" ? validate : undefined;
}

export function schemaViolation(schema: Json, value: Json): string | undefined {
  const isExact = holdsLargeNumber([schema, value]);
  const validate = (isExact ? compiledExactly : compiled).memo(toJson(schema));
  if (typeof validate === "string") return `the schema is not usable: ${validate}`;
  try {
    return (isExact ? validateExactly(validate, value) : validate(value)) ? undefined : describe(validate.errors ?? []);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return "the schema refers to itself without end";
  }
}

/** Gives a function that finds every error of a value, against a usable schema or against a part of it. */
export function errorFinder(document: Json) {
  const { $schema, ...given } = asMapping(isObject(document) ? document : document === true);
  const schema = rounded(given);
  const validator = withExactKeywords(newValidator(dialectOf($schema).Validator, { allErrors: true, verbose: true }));
  validator.addSchema(schema, "weir:form");
  const pointers = new Map<unknown, string>([[schema, ""]]);
  for (const [part, pointer] of pointers)
    for (const [key, child] of Object.entries(part as object))
      if (typeof child === "object" && child !== null) pointers.set(child, pointerTo(pointer, key));
  return (value: Json, within: unknown = schema, path: PropertyKey[] = []): ErrorObject[] => {
    const steps = pointerTo(pointers.get(within) ?? "", ...path).split("/");
    const validate = validator.getSchema(`weir:form#${steps.map(encodeURIComponent).join("/")}`) as ValidateFunction;
    return validateExactly(validate, value) ? [] : (validate.errors ?? []);
  };
}
