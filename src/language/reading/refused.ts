// The parts of the standard that Weir does not run, each refused by name and with the reason.
import { type JsonObject, objectIn, own } from "../../base/json.ts";
import type { Finding } from "./findings.ts";

const NO_PROCESSES = "tenants share workers, so none may run programs there. Put it behind an HTTP API and call that.";
const ONLY_HTTP = "Weir calls out over HTTP only, where it can count and guard each request. Call an HTTP gateway.";
const NO_CATALOGS = "a published version must never change. Copy the function into use.functions.";

const CALLS: Record<string, string> = { grpc: "gRPC", asyncapi: "AsyncAPI", mcp: "MCP", a2a: "A2A" };

const refusal = (pointer: string, feature: string, reason: string): Finding[] => [
  { pointer, message: `Weir does not support ${feature}: ${reason}` },
];

export function refusedInWorkflow({ use, evaluate }: JsonObject): Finding[] {
  if (objectIn(use).catalogs !== undefined) return refusal("/use/catalogs", "remote catalogs", NO_CATALOGS);
  if (objectIn(evaluate).mode !== "loose") return [];
  return refusal("/evaluate/mode", "loose mode", "it would hide a mistyped expression. Write each one as ${ }.");
}

export function refusedInTask({ call, run }: JsonObject, pointer: string): Finding[] {
  if (typeof call === "string") {
    const protocol = own(CALLS, call);
    if (protocol) return refusal(`${pointer}/call`, `${protocol} calls`, ONLY_HTTP);
    if (/:\/\/|@(?!default$)/.test(call)) return refusal(`${pointer}/call`, "remote catalogs", NO_CATALOGS);
  }
  const process = ["shell", "container"].find((each) => each in objectIn(run));
  if (process) return refusal(`${pointer}/run/${process}`, `${process} processes`, NO_PROCESSES);
  const { language } = objectIn(objectIn(run).script);
  return typeof language === "string" && /^py/i.test(language)
    ? refusal(`${pointer}/run/script/language`, "Python processes", NO_PROCESSES)
    : [];
}
