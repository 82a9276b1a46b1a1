// Everything that is wrong with a form's data, one mistake for each field. Ajv reports how each branch of a `oneOf`
// failed, which no person can act on, so only the branch that they seem to have meant is kept.
import type { ErrorObject } from "ajv";
import { isObject, type Json, own, pointerTo, toJson } from "../base/json.ts";
import { errorFinder, schemaViolation } from "./schemas.ts";

const MAX_MISTAKES = 100;

export interface Mistake {
  /** Into the data. */
  pointer: string;
  /** The keyword that is broken. `unwanted` stands for all those that forbid a field. */
  rule: string;
  /** The keyword's value. */
  wanted?: Json;
  example?: Json;
  /** Something is left out, and what was given is not wrong. */
  isOmission?: boolean;
  /** Fields that could be filled in instead. */
  instead?: string[];
}

type Finder = ReturnType<typeof errorFinder>;

const OMISSIONS = ["minItems", "minProperties", "contains"];
/** These only sum up other errors, or depend on a branch that has failed. */
const SUMMARIES = ["if", "unevaluatedProperties", "unevaluatedItems"];

const keyOf = ({ instancePath, keyword, params }: ErrorObject) => toJson([instancePath, keyword, params]);

function mistakeOf({ instancePath: pointer, keyword, params, schema, parentSchema, data }: ErrorObject): Mistake {
  const forbidden = keyword === "not" && isObject(schema) && Array.isArray(schema.required) && schema.required.at(-1);
  const unwanted = params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName ?? forbidden;
  if (typeof unwanted === "string") return { pointer: pointerTo(pointer, unwanted), rule: "unwanted" };
  if (keyword === "false schema") return { pointer, rule: "unwanted" };
  if ("missingProperty" in params)
    return { pointer: pointerTo(pointer, params.missingProperty), rule: "required", isOmission: true };
  if (keyword === "enum" || keyword === "const") {
    const wanted: Json[] = params.allowedValues ?? [params.allowedValue];
    // A box that is not ticked is sent as false.
    return { pointer, rule: "enum", wanted, isOmission: data === false && wanted.includes(true) };
  }
  return {
    pointer,
    rule: keyword === "items" || keyword === "additionalItems" ? "maxItems" : keyword,
    wanted: params.limit ?? params.type ?? params.format,
    example: parentSchema?.examples?.[0],
    isOmission: OMISSIONS.includes(keyword),
  };
}

const wrongIn = (mistakes: Mistake[]) => mistakes.filter(({ isOmission }) => !isOmission).length;

/** Where every branch fails in the same way, such as on the field that tells them apart, that is the mistake. */
function sharedBy(branches: Mistake[][]): Mistake[] {
  return (branches[0] ?? []).flatMap((first) => {
    const alike = branches.flatMap(
      (branch) => branch.find(({ pointer, rule }) => pointer === first.pointer && rule === first.rule) ?? [],
    );
    if (alike.length < branches.length) return [];
    if (first.rule === "required") return first;
    const wanted = [...new Set(alike.flatMap((each) => each.wanted ?? []))];
    return first.rule === "enum" || first.rule === "type" ? { ...first, wanted } : [];
  });
}

function ofLikeliest(branches: Mistake[][], at: string): Mistake[] {
  const isOtherKind = ({ pointer, rule }: Mistake) =>
    pointer === at ? rule === "type" || rule === "enum" : rule === "enum" && !pointer.includes("/", at.length + 1);
  const meant = branches.filter((branch) => !branch.some(isOtherKind));
  const ranked = (meant.length > 0 ? meant : branches).toSorted(
    (a, b) => wrongIn(a) - wrongIn(b) || a.length - b.length,
  );
  const [best = [], ...others] = ranked;
  const shared = others.length > 0 ? sharedBy(ranked) : [];
  if (shared.length > 0) return [...shared, ...best.filter(({ isOmission }) => !isOmission)];
  const isLacking = (branch: Mistake[]) => branch.every(({ rule }) => rule === "required");
  const instead = isLacking(best) ? others.filter(isLacking).flatMap((branch) => branch[0]?.pointer ?? []) : [];
  return best.map((each, index) => (index === 0 && instead.length > 0 ? { ...each, instead } : each));
}

const valueAt = (value: Json, pointer: string): Json =>
  pointer
    .split("/")
    .slice(1)
    .reduce<Json>((part, key) => own(Object(part), key.replaceAll("~1", "/").replaceAll("~0", "~")) ?? null, value);

function explain(find: Finder, errors: ErrorObject[], whole: Json): Mistake[] {
  const left = [...errors];
  const mistakes: Mistake[] = [];
  // A combination is reported after the errors of its parts, so the outermost comes last.
  for (let error = left.pop(); error; error = left.pop()) {
    const { keyword, instancePath, params, parentSchema } = error;
    const errorsOf = (path: (string | number)[], at: string) => {
      const found = find(valueAt(whole, at), parentSchema, path).map((each) => ({
        ...each,
        instancePath: at + each.instancePath,
      }));
      for (const key of found.map(keyOf)) {
        const index = left.findLastIndex((each) => keyOf(each) === key);
        if (index >= 0) left.splice(index, 1);
      }
      return found;
    };
    if (keyword === "oneOf" || keyword === "anyOf") {
      const branches = (error.schema as Json[]).map((_branch, index) => errorsOf([keyword, index], instancePath));
      // Half a form may well fit two alternatives.
      if (params.passingSchemas) mistakes.unshift({ pointer: instancePath, rule: keyword, isOmission: true });
      else
        mistakes.unshift(
          ...ofLikeliest(
            branches.map((branch) => explain(find, branch, whole)),
            instancePath,
          ),
        );
    } else if (error.propertyName === undefined && !(SUMMARIES.includes(keyword) && left.length > 0)) {
      if (keyword === "contains")
        for (const index of (error.data as Json[]).keys()) errorsOf([keyword], pointerTo(instancePath, index));
      mistakes.unshift(mistakeOf(error));
    }
  }
  return mistakes;
}

/** Unless the data must be complete, what it leaves out is no mistake. */
export function mistakesIn(schema: Json, value: Json, isComplete: boolean): Mistake[] {
  if (schemaViolation(schema, value) === undefined) return [];
  const unexplained = [{ pointer: "", rule: "" }];
  try {
    const find = errorFinder(schema);
    const all = explain(find, find(value), value);
    const first = new Map<string, Mistake>();
    for (const mistake of all.length > 0 ? all : (unexplained as Mistake[]))
      if ((isComplete || !mistake.isOmission) && !first.has(mistake.pointer)) first.set(mistake.pointer, mistake);
    return [...first.values()].slice(0, MAX_MISTAKES);
  } catch (error) {
    // The schema refers to itself without end.
    if (!(error instanceof RangeError)) throw error;
    return unexplained;
  }
}
