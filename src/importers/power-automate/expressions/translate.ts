// Turns the values of a definition, with the expressions in them, into jq.

import { isDeeperThan, isObject, type Json, type JsonObject, objectIn, toJson } from "../../../base/json.ts";
import { at, type Jq, joinedText, listOf, literal, objectOf, shaped, term } from "../../workflow/jq.ts";
import { FLOAT } from "../../workflow/shape.ts";
import { Untranslatable } from "../../workflow/task.ts";
import { fieldOf } from "../fields.ts";
import type { Place } from "../place.ts";
import { access } from "./access.ts";
import { writeCall } from "./functions/index.ts";
import { type Expression, MAX_LEVELS, parseText } from "./parse.ts";
import { asText } from "./types.ts";

export { asText };

const readsTriggerInputs = (of: Expression, key: Expression) =>
  of.kind === "call" && /^trigger$/i.test(of.name) && key.kind === "literal" && /^inputs\b/i.test(`${key.value}`);

/** Kept apart from the rest of `trigger()`, because translating the inputs can add variables or fail. */
function triggerInputs(place: Place): Jq {
  const [trigger] = Object.values(objectIn(place.source.definition.triggers));
  const { host, authentication, ...inputs } = objectIn(fieldOf(trigger, "inputs"));
  if (/trigger\s*\(/i.test(toJson(inputs))) throw new Untranslatable("The trigger's inputs refer to themselves.");
  return objectOf([["inputs", translateValue(inputs, place)]]);
}

export function translateExpression(expression: Expression, place: Place): Jq {
  const inner = (each: Expression) => translateExpression(each, place);
  switch (expression.kind) {
    case "literal":
      return expression.isFloat ? shaped(literal(expression.value), FLOAT) : literal(expression.value);
    case "template":
      return joinedText(expression.parts.map((each) => asText(inner(each))));
    case "access": {
      const { of, key, isOptional } = expression;
      return access(readsTriggerInputs(of, key) ? triggerInputs(place) : inner(of), inner(key), isOptional, place);
    }
    case "call":
      return writeCall(expression.name, expression.args.map(inner), place);
  }
}

/** A key can be an expression too. One such as `@odata.type`, which calls nothing, is meant as it stands. */
const translateKey = (key: string, place: Place) =>
  /^@[^@{'(][^(]*$/.test(key) ? literal(key) : asText(translateExpression(parseText(key), place));

function translateObject(object: JsonObject, place: Place): Jq {
  const entries = Object.entries(object).map(
    ([key, each]) => [translateKey(key, place), translate(each, place)] as const,
  );
  if (entries.every(([key]) => key.constant))
    return objectOf(entries.map(([key, value]) => [String(key.constant?.value), value]));
  const texts = entries.map(([key, value]) => `${key.constant ? key.text : `(${key.text})`}: ${at("term", value)}`);
  return term(`{${texts.join(", ")}}`, { type: "object", fields: {} });
}

function translate(value: Json, place: Place): Jq {
  if (typeof value === "string") return translateExpression(parseText(value), place);
  if (Array.isArray(value)) return listOf(value.map((each) => translate(each, place)));
  return isObject(value) ? translateObject(value, place) : literal(value);
}

export function checkDepth(value: Json | undefined): void {
  if (isDeeperThan(value, MAX_LEVELS))
    throw new Untranslatable(`A value is nested more than ${MAX_LEVELS} levels deep.`);
}

/** Any value of a definition, such as an action's `inputs`. */
export function translateValue(value: Json | undefined, place: Place): Jq {
  checkDepth(value);
  return translate(value ?? null, place);
}
