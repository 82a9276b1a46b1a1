// The data operations.

import { fromJson, isObject, type Json, type JsonObject, objectIn, toJson } from "../../../base/json.ts";
import { at, call, type Jq, listOf, literal, piped, shaped, term } from "../../workflow/jq.ts";
import { shapeOfSchema } from "../../workflow/shape.ts";
import { Untranslatable } from "../../workflow/task.ts";
import { translateCondition } from "../expressions/condition.ts";
import { asText, translateValue } from "../expressions/translate.ts";
import { fieldOf, listIn } from "../fields.ts";
import { type Place, withReferences } from "../place.ts";
import { checksOf } from "../schemas.ts";
import type { ActionTranslator, Translated } from "./action.ts";
import { asSet, inBody, optionalInput, requiredInput } from "./inputs.ts";

export const givingBody = (value: Jq): Translated => ({
  task: { set: asSet(value) },
  outputs: (result) => inBody(shaped(result, value.shape)),
});

/** The action's list, and the place in which `item()` is one of its entries. */
function entriesOf(action: JsonObject, place: Place) {
  const from = requiredInput(action, place, "from");
  const entry = term("$entry", from.shape?.type === "list" ? from.shape.item : undefined);
  return {
    from,
    entry,
    inner: withReferences(place, { item: (loop) => (loop === undefined ? entry : place.references.item(loop)) }),
    each: (value: Jq) => term(`[${at("term", from)}[] as $entry | ${value.text}]`, { type: "list", item: value.shape }),
  };
}

function schemaOf(action: JsonObject, { name, findings }: Place): Json | undefined {
  const schema = fieldOf(action.inputs, "schema");
  if (typeof schema !== "string") return schema;
  try {
    return fromJson(schema);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    findings.differs(name, "The schema is not written out in the flow, so the content is not checked against it.");
    return undefined;
  }
}

const compose: ActionTranslator = ({ inputs }, place) => {
  const value = translateValue(inputs, place);
  return { task: { set: asSet(value) }, outputs: (result) => shaped(result, value.shape) };
};

const parsejson: ActionTranslator = (action, place) => {
  const content = requiredInput(action, place, "content");
  const document = checksOf(schemaOf(action, place));
  const value = content.fields || content.items ? content : piped(content, "json_content");
  return {
    task: { set: asSet(value), output: Object.keys(document).length > 0 ? { schema: { document } } : undefined },
    outputs: (result) => inBody(shaped(result, shapeOfSchema(document))),
  };
};

const query: ActionTranslator = (action, place) => {
  const { entry, inner, each } = entriesOf(action, place);
  const test = translateCondition(objectIn(action.inputs).where, inner);
  return givingBody(each(piped(term(call("select", test)), entry.text, entry.shape)));
};

const select: ActionTranslator = (action, place) => {
  const { inner, each } = entriesOf(action, place);
  return givingBody(each(translateValue(objectIn(action.inputs).select, inner)));
};

const join: ActionTranslator = (action, place) => {
  const { from, entry, each } = entriesOf(action, place);
  const texts = asText(entry) === entry ? from : each(asText(entry));
  const separator = asText(optionalInput(action, place, "joinWith") ?? literal(""));
  return givingBody(piped(texts, call("join", separator), { type: "text" }));
};

const table: ActionTranslator = (action, place) => {
  const format = String(fieldOf(action.inputs, "format")).toLowerCase();
  if (format !== "csv" && format !== "html") throw new Untranslatable(`A table cannot be ${toJson(format)}.`);
  const { from, inner, each } = entriesOf(action, place);
  const columns = listIn(fieldOf(action.inputs, "columns"));
  if (!columns.every(isObject)) throw new Untranslatable("The table's columns are given by an expression.");
  if (columns.length === 0) return givingBody(piped(from, `${format}_table`, { type: "text" }));
  const headers = listOf(columns.map(({ header }) => translateValue(header ?? "", place)));
  const rows = each(listOf(columns.map(({ value }) => translateValue(value, inner))));
  return givingBody(piped(rows, call(`${format}_table`, headers), { type: "text" }));
};

export const DATA_ACTIONS = { compose, parsejson, query, select, join, table };
