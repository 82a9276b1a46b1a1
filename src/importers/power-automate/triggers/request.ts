// The triggers that take a request: HTTP, a button, Power Apps and agents. The instance's input is the request's body.

import { type JsonObject, objectIn, toJson } from "../../../base/json.ts";
import { call, type Jq, literal, member, objectOf, operation, piped, shaped, term } from "../../workflow/jq.ts";
import { type Shape, shapeOfForm, shapeOfSchema } from "../../workflow/shape.ts";
import { Task } from "../../workflow/task.ts";
import { fieldOf } from "../fields.ts";
import type { Place } from "../place.ts";
import { checksOf, sampleOf } from "../schemas.ts";
import type { TranslatedTrigger, TriggerTranslator } from "./trigger.ts";

const TEXT: Shape = { type: "text" };
const SAMPLE_USER: Record<string, string> = { email: "someone@example.com", name: "Some One" };

const required = (value: Jq, lack: string) => operation(value, "//", term(call("error", literal(lack))), TEXT);

/** The `x-ms-user-*` headers that the flow reads, from the `user` of the input. */
export function userHeadersOf({ name, source, findings }: Place): { headers: Jq; sample: JsonObject } {
  const text = toJson(source.definition).toLowerCase();
  const read = text.match(/x-ms-user-[a-z-]+/g) ?? [];
  // Newer flows use an encoded header as it is, since their runtime decodes what the trigger declares as bytes.
  const isDecoded = (header: string) =>
    !text.includes("openapiconnection") || new RegExp(`base64\\w{0,8}\\([^"]{0,60}${header}`).test(text);
  const user: JsonObject = {};
  const headers = [...new Set(read)].map((header): [string, Jq] => {
    const field = header.replace(/^x-ms-user-|-encoded$/g, "");
    if (field === "timestamp") return [header, term("$workflow.startedAt.iso8601", TEXT)];
    user[field] = SAMPLE_USER[field] ?? "sample";
    findings.differs(name, `Weir does not know who pressed the button. Give user.${field} in the input.`);
    const value = required(member(term("$workflow.input.user"), field), `The input has no user.${field}.`);
    return [header, header.endsWith("-encoded") && isDecoded(header) ? piped(value, "@base64", TEXT) : value];
  });
  return { headers: objectOf(headers), sample: Object.keys(user).length > 0 ? { user } : {} };
}

function sampleInput(trigger: JsonObject) {
  const schema = fieldOf(trigger.inputs, "schema");
  return (fieldOf(schema, "type") ?? fieldOf(schema, "properties")) ? sampleOf(schema) : {};
}

function button(trigger: JsonObject, place: Place): TranslatedTrigger {
  const { headers, sample } = userHeadersOf(place);
  const shape = shapeOfForm(checksOf(fieldOf(trigger.inputs, "schema")));
  return {
    outputs: objectOf([
      ["headers", headers],
      ["body", term("$workflow.input", shape)],
    ]),
    sample: { test: { input: { ...objectIn(sampleInput(trigger)), ...sample } } },
  };
}

/** A hook's address has no path, so each `{name}` of the flow's comes as a query. */
function pathParametersOf(trigger: JsonObject, request: Jq, { name, findings }: Place): [string, Jq][] {
  const names = [...String(fieldOf(trigger.inputs, "relativePath")).matchAll(/\{([^{}]+)\}/g)].map(
    ([, each = ""]) => each,
  );
  if (names.length === 0) return [];
  findings.differs(name, `A hook's address has no path. Callers send ${names.join(" and ")} in the query.`);
  const values = names.map((each): [string, Jq] => [
    each,
    required(member(member(request, "queries"), each), `The request has no query ${each}.`),
  ]);
  return [["relativePathParameters", objectOf(values)]];
}

const READS_ENVELOPE =
  /trigger(?:Outputs\(\)|\(\)[?.[']*outputs['\]]*)[?.[']*(?:headers|queries)(?![?.['\]]*X-MS-APIM)/i;

function overHttp(trigger: JsonObject, place: Place): TranslatedTrigger {
  const { name, source, findings } = place;
  const type = `${source.name}.request`;
  const schema = checksOf(fieldOf(trigger.inputs, "schema"));
  const isChecked = /EnableSchemaValidation/i.test(String(trigger.operationOptions));
  if (READS_ENVELOPE.test(toJson(source.definition.actions ?? null) + toJson(trigger)))
    findings.differs(name, `Headers and queries come only through a hook: weir hooks create ${type} --request.`);
  const request = term("$context.trigger");
  const receive = new Task(name, {
    set: `\${ $workflow.input | ${call("http_request", literal(type))} }`,
    output: isChecked
      ? { schema: { document: { definitions: schema.definitions, properties: { body: schema } } } }
      : undefined,
    export: { as: "$context + {trigger: .}" },
  });
  const path = pathParametersOf(trigger, request, place);
  const query = Object.fromEntries(Object.keys(path[0]?.[1].fields ?? {}).map((each) => [each, "1"]));
  const body = sampleInput(trigger);
  return {
    fields: { schedule: { on: { one: { with: { type } } } } },
    tasks: [receive],
    outputs: objectOf([
      ["headers", shaped(member(request, "headers"), { type: "object", fields: {} })],
      ["queries", shaped(member(request, "queries"), { type: "object", fields: {} })],
      ...path,
      ["body", shaped(member(request, "body"), isChecked ? shapeOfSchema(schema) : undefined)],
    ]),
    sample: { test: path.length > 0 ? { steps: [{ hook: { type, request: true, query, body } }] } : { input: body } },
  };
}

export const request: TriggerTranslator = (trigger, place) =>
  /^(?:http|)$/i.test(String(trigger.kind ?? "")) ? overHttp(trigger, place) : button(trigger, place);
