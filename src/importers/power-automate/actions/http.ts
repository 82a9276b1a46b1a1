import { objectIn, toJson } from "../../../base/json.ts";
import { type Jq, joinedText, literal, shaped, term } from "../../workflow/jq.ts";
import { Task } from "../../workflow/task.ts";
import { fieldOf } from "../fields.ts";
import type { ActionTranslator } from "./action.ts";
import { requestOf } from "./request.ts";

const NEXT_LINK = '(.body["@odata.nextLink"] // .body.nextLink)';

export const httpOutputs = (result: Jq): Jq =>
  shaped(result, {
    type: "object",
    fields: { statusCode: { type: "integer" }, headers: { type: "object", fields: {} }, body: undefined },
  });

export const http: ActionTranslator = (action, place) => {
  const { task, isGet, follow } = requestOf(action.inputs, place);
  if (!isGet && !/DisableAsyncPattern/i.test(String(action.operationOptions)))
    place.findings.differs(place.name, "An answer of 202 ends the call. The flow would poll its Location until done.");
  const least = Number(fieldOf(action.runtimeConfiguration, "paginationPolicy", "minimumItemCount"));
  if (!(least > 0)) return { task, outputs: httpOutputs, isRetried: true };
  const nextPage = new Task("nextPage", {
    if: `(.body | type) == "object" and ${NEXT_LINK} != null and (.body.value | length) < ${least}`,
    ...follow(NEXT_LINK),
    output: { as: "http_outputs | .body.value |= $input.body.value + ." },
    then: "nextPage",
  });
  return { task: [new Task("firstPage", task), nextPage], outputs: httpOutputs, isRetried: true };
};

/** An instance has one callback address, so a query tells the actions that wait on it apart. */
const callbackUrlFor = (action: string) =>
  joinedText([term("$workflow.callbackUrl", { type: "text" }), literal(`?action=${encodeURIComponent(action)}`)]);

export const httpwebhook: ActionTranslator = (action, outer) => {
  const place = { ...outer, callbackUrl: callbackUrlFor(outer.name) };
  const { subscribe, unsubscribe } = objectIn(action.inputs);
  const filter = { type: "weir.callback", data: `\${ .query.action == ${toJson(place.name)} }` };
  const leaving = fieldOf(unsubscribe, "uri") && [new Task("unsubscribe", requestOf(unsubscribe, place).task)];
  const callback = new Task("callback", {
    listen: { to: { one: { with: filter } } },
    output: { as: ".[0] | {headers, queries: .query, body}" },
    metadata: leaving ? { finally: leaving } : undefined,
  });
  return { task: [new Task("subscribe", requestOf(subscribe, place).task), callback] };
};
