// A flow's parameters, which in a solution are its environment variables.

import { fromJson, type Json, objectIn, own, toJson } from "../../base/json.ts";
import type { FlowSource } from "../sources/source.ts";
import { type Jq, shaped } from "../workflow/jq.ts";
import type { Shape } from "../workflow/shape.ts";
import { Untranslatable } from "../workflow/task.ts";
import { fieldOf } from "./fields.ts";
import { keyIn, settingName, unusedName } from "./names.ts";
import type { Place } from "./place.ts";
import { isSecretName } from "./secrets/signs.ts";

const SHAPES: Record<string, Shape> = {
  string: { type: "text" },
  securestring: { type: "text" },
  int: { type: "integer" },
  float: { type: "number" },
  bool: { type: "boolean" },
  array: { type: "list" },
};

const isPlain = (name: string) => /^[A-Za-z_]\w{0,63}$/.test(name);

/** A name that jq can write after a dot stays. `Site URL (new_SiteUrl)` becomes `siteUrl`. */
function nameOf(parameter: string, all: readonly string[]): string {
  if (isPlain(parameter)) return parameter;
  const taken = new Set(all.filter(isPlain));
  for (const each of all.filter((name) => !isPlain(name))) {
    const [, shown = each, unique = each] = /^(.*)\s\((\w+)\)$/.exec(each) ?? [];
    const isClear = /[a-z]/i.test(shown) && !taken.has(settingName(shown));
    const name = unusedName(settingName(isClear ? shown : unique), (wanted) => taken.has(wanted));
    if (each === parameter) return name;
    taken.add(name);
  }
  return settingName(parameter);
}

/** A solution gives every value as text. */
function typed(value: Json | undefined, type: string): Json | undefined {
  if (typeof value !== "string" || type.endsWith("string")) return value;
  if (type === "bool") return /^(?:true|yes)$/i.test(value);
  try {
    return fromJson(value);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return value;
  }
}

export function declaredParameter(wanted: string, source: FlowSource) {
  const parameters = objectIn(source.definition.parameters);
  // A Standard logic app declares its parameters in another file, which may not be at hand.
  const key = keyIn(parameters, wanted) ?? keyIn(source.parameterValues, wanted) ?? wanted;
  const declared = own(parameters, key);
  const type = String(fieldOf(declared, "type") ?? (isSecretName(key) ? "secure" : "")).toLowerCase();
  const given = own(source.parameterValues, key) ?? fieldOf(declared, "value") ?? objectIn(declared).defaultValue;
  return {
    key,
    type,
    name: nameOf(key, Object.keys({ ...parameters, ...source.parameterValues })),
    about: String(fieldOf(declared, "metadata", "description") ?? `The parameter ${toJson(key)}.`),
    value: type === "" ? given : typed(given, type),
  };
}

/** `parameters('name')`, as a variable or a secret of the scope. */
export function parameterOf(wanted: string, { source, findings }: Pick<Place, "source" | "findings">): Jq {
  if (/^\$(?:connections|authentication)$/i.test(wanted))
    throw new Untranslatable(`The parameter ${wanted} holds the flow's connections, which Weir does not have.`);
  const { name, type, about, value } = declaredParameter(wanted, source);
  if (type === "secureobject") return findings.jsonSecret(name, about);
  if (type.startsWith("secure")) return shaped(findings.secret(name, about), own(SHAPES, type));
  return findings.variable(name, { about, value }, own(SHAPES, type));
}
