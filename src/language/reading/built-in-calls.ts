// Checks a call of a built-in function, as far as its arguments are known before it runs.
import { isObject, type Json, type JsonObject, own } from "../../base/json.ts";
import { type BuiltInDefinition, findBuiltIn } from "../built-in.ts";
import { embeddedJq } from "../expression.ts";
import { withRawHtml } from "../html.ts";
import type { Task } from "../model/tasks.ts";
import { quoted, suggestion } from "./findings.ts";
import { mismatches } from "./mismatches.ts";
import type { Site } from "./site.ts";

/** Whether the value at the pointer is an expression, or lies inside one. */
function isComputed(given: JsonObject, pointer: string): boolean {
  let value: Json | undefined = given;
  for (const key of pointer.split("/").slice(1)) {
    value = isObject(value) || Array.isArray(value) ? own(value as JsonObject, key) : undefined;
    if (typeof value === "string" && embeddedJq(value) !== undefined) return true;
  }
  return false;
}

function checkArguments(site: Site, builtIn: BuiltInDefinition, given: JsonObject): void {
  // An expression may yet give a value that fits, but no value makes an unknown field right.
  const wrong = mismatches(builtIn.arguments, given, "").filter(
    ({ pointer, message }) => message.includes("is not a field") || !isComputed(given, pointer),
  );
  for (const { pointer, message } of wrong) site.moved(site.pointer + pointer).fail(message);
  if (wrong.length === 0) builtIn.check?.(site, given);
}

function refuseUnknownName(site: Site, call: string): void {
  const { builtIns, program } = site.reading;
  const functions = Object.keys(program.workflow.use?.functions ?? {});
  const known = ["http", "openapi", ...builtIns.map(({ name }) => name), ...functions];
  site.fail(`${quoted(call)} is neither built in nor in use.functions.${suggestion(call, known)}`);
}

export function checkBuiltInCall(site: Site, task: Task<"built-in">): void {
  const builtIn = findBuiltIn(site.reading.builtIns, task.call);
  const compiled = Object.entries(task.with ?? {}).map(([name, value]) => {
    const html = builtIn?.htmlArguments?.includes(name) && typeof value === "string" ? embeddedJq(value) : undefined;
    return [name, html === undefined ? value : `\${${withRawHtml(html)}}`];
  });
  site.at("with").template(Object.fromEntries(compiled));
  if (builtIn) checkArguments(site.at("with"), builtIn, task.with);
  else refuseUnknownName(site.at("call"), task.call);
}
