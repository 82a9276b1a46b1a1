// Finds the connector and the operation of an action or a trigger, in each of the forms that definitions use.

import { isObject, type JsonObject, objectIn, own } from "../../../base/json.ts";
import { Untranslatable } from "../../workflow/task.ts";
import type { ActionTranslator } from "../actions/action.ts";
import { fieldOf } from "../fields.ts";
import type { Place } from "../place.ts";
import type { TriggerTranslator } from "../triggers/trigger.ts";
import type { FlowConnector } from "./connector.ts";
import { OFFICE_CONNECTORS } from "./office/index.ts";
import { Parameters } from "./parameters.ts";
import { findRoute } from "./routes.ts";
import { sharePoint } from "./sharepoint/index.ts";

const CONNECTORS: Record<string, FlowConnector> = { sharepointonline: sharePoint, ...OFFICE_CONNECTORS };

function connectorIdOf(host: JsonObject, { source }: Place): string {
  const { referenceName, name = "" } = objectIn(host.connection);
  const direct = host.connectionName ?? referenceName ?? (isObject(host.connection) ? undefined : host.connection);
  const reference = String(direct ?? /\$connections'[)\]]\??(?:\['|\.)([\w-]+)/.exec(String(name))?.[1] ?? "");
  const id = typeof host.apiId === "string" ? host.apiId : (own(source.connectors, reference) ?? reference);
  return id
    .replace(/^.*\//, "")
    .replace(/^shared_|[-_]\d+$/g, "")
    .toLowerCase();
}

function callOf({ inputs: given, metadata }: JsonObject, place: Place) {
  const inputs = objectIn(given);
  const host = objectIn(inputs.host);
  const id = connectorIdOf(host, place);
  const connector = own(CONNECTORS, id);
  if (connector === undefined) throw new Untranslatable(`The connector ${id} is not supported.`);
  const named = host.operationId ?? inputs.operationId;
  const { operation, given: values } =
    typeof named === "string"
      ? { operation: named, given: objectIn(inputs.parameters) }
      : findRoute(
          connector.routes ?? [],
          isObject(inputs.fetch) ? inputs.fetch : inputs,
          fieldOf(metadata, "flowSystemMetadata", "swaggerOperationId"),
        );
  const unsupported = new Untranslatable(`The operation ${operation} of ${connector.title} is not supported.`);
  return { connector, operation, parameters: new Parameters(values, place), unsupported };
}

export const connectorAction: ActionTranslator = (action, place) => {
  const { connector, operation, parameters, unsupported } = callOf(action, place);
  const translated = own(connector.actions, operation)?.(parameters, place, action);
  if (translated === undefined) throw unsupported;
  parameters.requireAllRead();
  return { isRetried: true, ...translated };
};

export const connectorTrigger: TriggerTranslator = (trigger, place) => {
  const { connector, operation, parameters, unsupported } = callOf(trigger, place);
  const translated = own(connector.triggers, operation)?.(parameters, place, trigger);
  if (translated === undefined) throw unsupported;
  parameters.requireAllRead();
  return translated;
};
