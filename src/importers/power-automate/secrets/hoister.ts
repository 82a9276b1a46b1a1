// Finds the secrets in the values of a definition, and follows each back to where it is written.

import { isObject, type Json, type JsonObject, objectIn, own, toJson } from "../../../base/json.ts";
import { fieldOf, listIn } from "../fields.ts";
import { keyIn, settingName, unusedName } from "../names.ts";
import { isKeyAsUser, isLongAsKey, isSecretName, isVagueName, type Span } from "./signs.ts";
import { type Keeper, masked, type Use, withoutSecretsIn } from "./texts.ts";

/** Where a value is written in the definition. */
export type Slot = [holder: JsonObject, key: string];

const textsIn = (value: Json | undefined): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [];

export class Hoister implements Keeper {
  readonly parameters: JsonObject;
  readonly values: Record<string, Json>;
  /** By value, the parameter that holds it. */
  readonly kept = new Map<string, string>();
  /** By how an expression reads it, such as `variables/token`, each place that gives it a value. */
  readonly #slots = new Map<string, Slot[]>();
  readonly #followed = new Set<string>();
  readonly #waiting: (() => void)[] = [];
  step = "";

  constructor(parameters: JsonObject, values: Record<string, Json>) {
    this.parameters = parameters;
    this.values = values;
  }

  keep(value: string, name: string): string {
    const known = this.kept.get(value);
    if (known !== undefined) return known;
    const wanted = settingName(this.step === name ? name : `${this.step} ${name}`);
    const parameter = unusedName(wanted, (each) => keyIn(this.parameters, each) !== undefined);
    const description = `What the flow had as "${name}"${this.step === name ? "" : ` in ${this.step}`}.`;
    this.parameters[parameter] = { type: "SecureString", metadata: { description } };
    this.kept.set(value, parameter);
    return parameter;
  }

  knownIn(text: string): Span[] {
    const spans: Span[] = [];
    // A plain word, such as the placeholder "password", means something else elsewhere.
    for (const [value, name] of this.kept)
      if (isLongAsKey(value) && !/^[A-Za-z ]{0,15}$/.test(value))
        for (let from = text.indexOf(value); from >= 0; from = text.indexOf(value, from + value.length))
          spans.push({ from, to: from + value.length, name });
    return spans;
  }

  follow(reader: string, name: string, path: readonly string[], use: Use): void {
    const key = `${reader}/${name}`.toLowerCase();
    // Which part is meant counts only so deep, or a variable that is set from a part of itself would never be done.
    const visit = toJson([key, path.slice(0, 8), isVagueName(use.name)]);
    if (this.#followed.has(visit)) return;
    this.#followed.add(visit);
    this.#waiting.push(() => {
      this.step = name;
      if (reader === "parameters") this.secure(name, use.name);
      const inner = { name: isVagueName(use.name) ? use.name : name, path };
      for (const [holder, field] of this.#slots.get(key) ?? []) holder[field] = this.rewritten(holder[field], inner);
    });
  }

  followAll(): void {
    for (const each of this.#waiting) each();
    this.#waiting.length = 0;
  }

  /** Notes where an action gives a value to something that expressions read. */
  survey(name: string, step: JsonObject): void {
    const inputs = objectIn(step.inputs);
    const note = (reader: string, called: Json | undefined, slot: Slot) => {
      if (slot[0][slot[1]] === undefined) return;
      const key = `${reader}/${called}`.toLowerCase();
      this.#slots.set(key, [...(this.#slots.get(key) ?? []), slot]);
      if (isSecretName(String(called)) && !isObject(slot[0][slot[1]]) && reader !== "body")
        this.follow(reader, String(called), [], { name: String(called) });
    };
    const type = String(step.type).toLowerCase();
    if (type === "compose") note("outputs", name, [step, "inputs"]);
    if (type === "parsejson") note("body", name, [inputs, "content"]);
    if (type.endsWith("variable"))
      for (const each of listIn(inputs.variables ?? inputs).filter(isObject))
        note("variables", each.name, [each, "value"]);
  }

  /** Makes a parameter secure, and forgets its value. */
  secure(name: string, usedAs = name): void {
    const key = keyIn(this.parameters, name) ?? "";
    const declared = objectIn(own(this.parameters, key));
    const given = [own(this.values, key), declared.defaultValue, declared.value];
    if (key.startsWith("$") || /^(?:int|float|bool)/i.test(String(declared.type))) return;
    if (usedAs !== name && isVagueName(usedAs) && !given.flatMap(textsIn).some(isLongAsKey)) return;
    for (const value of given) if (typeof value === "string" && value !== "") this.kept.set(value, key);
    declared.type = /object|array/i.test(String(declared.type)) ? "SecureObject" : "SecureString";
    for (const field of ["defaultValue", "value", "allowedValues"]) delete declared[field];
    delete this.values[key];
  }

  rewritten(value: Json | undefined, use?: Use, above = ""): Json {
    if (typeof value === "string") return withoutSecretsIn(value, this, use);
    if (Array.isArray(value)) return value.map((each) => this.rewritten(each, use));
    if (!isObject(value)) return value ?? null;
    const [wanted, ...path] = use?.path ?? [];
    for (const [key, each] of Object.entries(value)) {
      const isNamed =
        isSecretName(key) ||
        (key === "username" && above === "authentication" && isKeyAsUser(String(each))) ||
        (isVagueName(key) && /^(?:queries|headers)$/i.test(above)) ||
        (key === "value" && (above === "authentication" || isSecretName(String(fieldOf(value, "name") ?? ""))));
      const isUsed = use && (wanted === undefined || wanted.toLowerCase() === key.toLowerCase());
      const inner = isUsed ? { name: use.name, path } : isNamed && !isObject(each) ? { name: key } : undefined;
      if (key !== "schema" || above !== "inputs") value[key] = this.rewritten(each, inner, key);
    }
    return value;
  }

  masked(value: Json | undefined, isSecret = false): Json {
    if (typeof value === "string") return masked(value, this);
    if (Array.isArray(value)) return value.map((each) => this.masked(each));
    if (!isObject(value)) return value ?? null;
    const hasSecret = isSecret || isSecretName(String(value.title));
    return Object.fromEntries(
      Object.entries(value)
        .filter(([key]) => !hasSecret || !/^(?:default|examples?)$/.test(key))
        .map(([key, each]) => [key, this.masked(each, isSecretName(key))]),
    );
  }
}
