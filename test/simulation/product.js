// The only file of the simulation that imports the product. The rest know its REST API and its stored rows.
import "./virtual-time.js";

// Imported only now, so that no module of the product can keep hold of a real clock.
export const { BUILT_INS } = await import("../../dist/src/built-ins.js");
export const { loadEvaluator } = await import("../../dist/src/sandbox/evaluator.js");
export const { serve } = await import("../../dist/src/sandbox/serve.js");
const { createService } = await import("../../dist/src/service.js");
const { readSettings } = await import("../../dist/src/settings.js");
export const { createStandIn } = await import("../../dist/src/connectors/microsoft365/stand-in/stand-in.js");
export const { Busy, Outage } = await import("../../dist/src/storage/store.js");

const KEY = "k".repeat(32);

/** By their variables. Reading them takes as long as a commit. */
const knownSettings = new Map();

/** `settings` are environment variables. */
export function startService(settings, store, outside) {
  const env = { AzureWebJobsStorage: "In=memory", WEIR_OPERATOR_KEY: KEY, WEIR_MASTER_KEY: KEY, ...settings };
  const name = JSON.stringify(env);
  if (!knownSettings.has(name)) knownSettings.set(name, readSettings(env));
  return createService(knownSettings.get(name), store, outside);
}

async function* chunksOf(text) {
  if (text !== undefined) yield Buffer.from(text);
}

/** Makes one REST request as the operator. */
export async function ask(service, { method, path, body, headers }) {
  const request = {
    method,
    url: `http://weir.test/v1${path}`,
    headers: new Headers({ authorization: `Bearer ${KEY}`, "content-type": "application/json", ...headers }),
    body: chunksOf(typeof body === "string" ? body : JSON.stringify(body)),
  };
  const { status, headers: given, body: text } = await service.answer(request);
  return {
    status,
    etag: given.etag,
    body: text && (given["content-type"]?.startsWith("text/plain") ? text : JSON.parse(text)),
  };
}
