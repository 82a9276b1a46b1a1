// The servers that the workers reach: an API, a receiver of webhooks and a mail server.
import { serveFiles } from "./file-server.js";
import { below, currentMachine, nowMs, pick, random, sleep } from "./virtual-time.js";

/**
 * A task that calls the API. The address tells the invariants which scope, instance and task a request is of. In the
 * query, `status` chooses the answer, `ms` how long it takes, and `repeatMs` how long that to a repeat takes. `busy`
 * makes the first answer 503, or the status that it gives, and `retryAfter` becomes that header. `from` is the earliest
 * time at which the request may come.
 */
export const apiCall = (scope, name, query = "") => ({
  call: "http",
  with: { method: "post", endpoint: `\${ "https://api.test/${scope.id}/\\($workflow.id)/${name}${query}" }` },
});

export const webhookUrl = (scope) => `https://hooks.test/${scope.id}`;

/** The mail server refuses the user `nobody` for good. */
export const mailAddress = (scope, user) => `${user}@${scope.id}`;

/** Emits `request`, `webhook` and `letter` on the world as each arrives, with its scope. */
export function internet(world) {
  function serveApi({ url, headers }, signal) {
    const { pathname, searchParams: query } = new URL(url);
    const [, scopeId, instance] = pathname.split("/");
    const scope = world.scopes.get(scopeId);
    const earlier = scope.requests.filter((each) => each.url === url);
    const key = headers["idempotency-key"];
    const request = { url, query, instance, key, atMs: nowMs(), worker: currentMachine(), isOpen: true };
    const serial = scope.requests.push(request) - 1;
    world.emit("request", { scope, request, earlier });

    const isBusy = query.has("busy") && earlier.length === 0;
    const status = isBusy ? Number(query.get("busy")) || 503 : Number(query.get("status") ?? 200);
    const answerHeaders = { "content-type": "application/json" };
    if (query.has("retryAfter")) answerHeaders["retry-after"] = query.get("retryAfter");
    const takesMs = (earlier.length > 0 && query.get("repeatMs")) || query.get("ms") || pick([1, 30, 30, 30_000]);
    const body = Buffer.from(JSON.stringify({ answerTo: serial })).toString("base64");
    return new Promise((resolve) => {
      const end = (result) => {
        if (request.isOpen) Object.assign(request, { isOpen: false, status: result.status, answeredAtMs: nowMs() });
        resolve(result);
      };
      signal?.addEventListener("abort", () => end({ kind: "failure", cause: "timeout", detail: "It was given up." }));
      setTimeout(() => end({ kind: "response", status, headers: answerHeaders, body }), Number(takesMs));
    });
  }

  async function serveWebhook({ url, headers, body }) {
    await sleep(below(100));
    const isTaken = random() < 0.8;
    const scope = world.scopes.get(new URL(url).pathname.slice(1));
    const content = JSON.parse(Buffer.from(body, "base64"));
    if (isTaken) world.emit("webhook", { scope, id: headers["webhook-id"], content });
    return { kind: "response", status: isTaken ? 200 : 503, headers: {}, body: "" };
  }

  async function takeLetter({ id, envelope: to, subject }) {
    await sleep(below(100));
    if (random() < 0.2) return [{ isFinal: false, detail: "451" }];
    const refused = to.filter((address) => address.startsWith("nobody@"));
    for (const address of to.filter((each) => !refused.includes(each)))
      world.emit("letter", { scope: world.scopes.get(address.split("@")[1]), id, address, subject });
    return refused.map((address) => ({ isFinal: true, detail: "550", to: [address] }));
  }

  const unlessDown =
    (serve) =>
    (...args) =>
      currentMachine().isDown ? new Promise(() => undefined) : serve(...args);
  const route = (request, sending = {}) =>
    world.servers.get(new URL(request.url).origin)?.(request) ?? routeByName(request, sending);
  const routeByName = (request, sending) =>
    request.url.startsWith("https://files.")
      ? serveFiles(world, request, sending)
      : (request.url.startsWith("https://api.") ? serveApi : serveWebhook)(request, sending.signal);
  return {
    sender: { send: unlessDown(route), close: async () => undefined },
    mailer: { send: unlessDown(takeLetter), close() {} },
  };
}
