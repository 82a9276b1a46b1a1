// With HTTP streaming on, the Functions host forwards each request to a server inside the Functions library. The
// library ignores that request's headers, and takes them from the invocation's metadata. The host also copies query
// parameters and the top-level fields of a JSON body into that metadata, so a webhook with a field named `headers`
// would lose its real ones, such as Authorization and Idempotency-Key. This file reads the forwarded request itself.
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { HttpRequest, HttpResponseInit } from "@azure/functions";
import { logProblem } from "../src/base/log.ts";
import { Wakeup } from "../src/base/wakeup.ts";
import type { Incoming, Outgoing } from "../src/http/exchange.ts";

const LOOK_AGAIN_MS = 60_000;

const forwarded = new Map<string, { method: string; request: IncomingMessage; response: ServerResponse }>();

subscribe("http.server.request.start", (message) => {
  const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
  const invocationId = request.headers["x-ms-invocation-id"];
  if (typeof invocationId !== "string") return;
  forwarded.set(invocationId, { method: request.method ?? "", request, response });
  // The library sees the request next. It builds no web stream for the body of a GET.
  request.method = "GET";
  // For a request whose invocation never comes.
  response.on("close", () => forwarded.delete(invocationId));
});

/** The library writes a streamed answer as fast as it can read it, which would pile up in memory for a slow caller. */
async function* atCallersPace(chunks: AsyncIterable<Uint8Array>, response: ServerResponse) {
  const room = new Wakeup();
  response.on("drain", () => room.wake()).on("close", () => room.wake());
  try {
    for await (const chunk of chunks) {
      while (response.writableNeedDrain) await room.next(LOOK_AGAIN_MS);
      if (response.destroyed) return;
      yield chunk;
    }
  } catch (error) {
    // The status has been sent, so only a broken connection can tell the caller that the body is not whole.
    response.destroy();
    logProblem("download-broken", {}, error);
  }
}

/**
 * The library would wrap the text in a web `Response` and read it back through a stream, which takes a tenth of a
 * start's CPU time. `nativeResponse` is its own way to take one that is ready, and it uses only these parts of it.
 */
function ready(status: number, headers: Outgoing["headers"], text: string | undefined): HttpResponseInit {
  const nativeResponse = { status, headers: new Map(Object.entries(headers)), body: text && [text] };
  return { nativeResponse } as HttpResponseInit;
}

export async function answerAsSent(
  answer: (request: Incoming) => Promise<Outgoing>,
  request: HttpRequest,
  invocationId: string,
): Promise<HttpResponseInit> {
  const sent = forwarded.get(invocationId);
  if (sent === undefined) return answer(request);
  forwarded.delete(invocationId);
  const headers = new Headers();
  for (const [name, value] of Object.entries(sent.request.headers)) headers.set(name, String(value));
  const outgoing = await answer({ method: sent.method, url: request.url, headers, body: sent.request });
  return typeof outgoing.body === "object"
    ? { ...outgoing, body: atCallersPace(outgoing.body, sent.response) }
    : ready(outgoing.status, outgoing.headers, outgoing.body);
}
