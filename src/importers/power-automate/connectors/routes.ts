// Finds the operation and its parameters where a definition gives a method and a path.

import { isObject, type Json, type JsonObject, objectIn } from "../../../base/json.ts";
import { Untranslatable } from "../../workflow/task.ts";
import { fieldOf } from "../fields.ts";
import type { ConnectorRoute } from "./connector.ts";

/** A slash inside an expression does not end a segment. */
const SEGMENT = /\/((?:@\{(?:'[^']*'|[^'}])*\}|[^/])*)/g;
const ENCODED = /^@\{\s*encodeURIComponent\(([\s\S]*)\)\s*\}$/i;

/** The value that a segment stands for, without the encoding that only served the path. */
function decoded(segment: string): string {
  const inner = ENCODED.exec(segment)?.[1];
  if (inner !== undefined) return decoded(`@{${inner}}`);
  return segment.includes("@{") ? segment : unescapeTwice(segment);
}

const unescapeTwice = (text: string) => unescapeOnce(unescapeOnce(text));
const unescapeOnce = (text: string) =>
  new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? "";

const withBody = (given: JsonObject, body: Json | undefined, route?: ConnectorRoute): JsonObject =>
  body === undefined ? given : { ...given, [route?.body ?? "body"]: body };

/** `noted` is the operation that Power Automate's designer wrote beside the request. */
export function findRoute(routes: readonly ConnectorRoute[], request: JsonObject, noted?: Json) {
  const { method = "post", queries, body } = request;
  const path = request.path ?? fieldOf(request, "pathTemplate", "template");
  const segments = [...String(path).matchAll(SEGMENT)].map(([, segment = ""]) => segment);
  for (const route of routes) {
    const [verb, pattern = ""] = route.request.split(" ");
    const wanted = pattern.split("/").slice(1);
    const fits = (each: string, index: number) =>
      each.startsWith("{") || each.toLowerCase() === segments[index]?.toLowerCase();
    if (verb !== String(method).toLowerCase() || wanted.length !== segments.length || !wanted.every(fits)) continue;
    const named = wanted.flatMap((each, index) =>
      each.startsWith("{") ? [[each.slice(1, -1), decoded(segments[index] ?? "")]] : [],
    );
    const given: JsonObject = { ...Object.fromEntries(named), ...(isObject(queries) && queries) };
    return { operation: route.operation, given: withBody(given, body, route) };
  }
  const known = routes.find(({ operation }) => operation === noted);
  // Only a route says which parameter a value in the path is, so without one the value would be lost.
  if (typeof noted === "string" && !String(path).includes("@") && !known?.request.includes("{"))
    return { operation: noted, given: withBody(objectIn(queries), body, known) };
  const shown = segments.map((each) => (each.includes("@") ? "{}" : each)).join("/");
  throw new Untranslatable(`The operation ${String(method).toUpperCase()} /${shown} is not supported.`);
}
