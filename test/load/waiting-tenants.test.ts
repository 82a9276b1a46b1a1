// What one tenant has waiting in a worker must not stand in front of another's work.
import { expect, onTestFinished, test } from "vitest";
import { createMailer } from "../../src/outbound/smtp.ts";
import { memoryStore } from "../support/memory-store.js";
import { signal } from "../support/signal.js";
import { startSmtp } from "../support/smtp.js";
import { workerForTest } from "../support/workers.js";

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

test("a tenant's many scopes keep few queue invocations open while they wait, and all get their turn", async () => {
  const { give: answerAll, given: answered } = signal();
  const sender = { send: () => answered.then(() => ({ kind: "response", status: 204, headers: {}, body: "" })) };
  const settings = { WEIR_MAX_ACTIVE: "10", WEIR_INLINE_STARTS: "0" };
  const store = { ...memoryStore(), queueLengths: async () => ({ work: 0, poison: 0 }) };
  const worker = workerForTest(store, { settings, outside: { sender: { ...sender, close() {} } } });
  const { work } = worker.service;
  const [open, seen] = [new Set(), new Set()];
  worker.service.work = (message) => {
    open.add(message);
    seen.add(message.scope);
    return work(message).finally(() => open.delete(message));
  };
  await worker.scope({ maxChildScopes: 150 }, "many");
  const scopes = await times(150, async (index) => {
    const scope = await worker.scope({}, `many.s${index}`);
    await scope.publish("do: [{get: {call: http, with: {method: get, endpoint: 'https://api.test'}}}]");
    await scope.start({ id: "one" });
    return scope;
  });
  await expect.poll(() => scopes.every(({ id }) => seen.has(id))).toBe(true);
  await expect.poll(() => open.size).toBeLessThanOrEqual(96 + 10);
  answerAll();
  await Promise.all(scopes.map((scope) => scope.until({ id: "one" }, "completed")));
});

test("tenants take turns at the mail server's connections", async () => {
  const smtp = await startSmtp();
  const mailer = createMailer({ url: smtp.url, from: "weir@example.com" });
  onTestFinished(() => Promise.all([mailer.close(), smtp.close()]));
  const to = ["someone@example.com"];
  const post = (scope) => mailer.send({ id: scope, to, envelope: to, subject: scope, text: "" }, scope);
  await Promise.all([times(40, (index) => post(`busy.s${index}`)), post("quiet")]);
  expect(smtp.mails).toHaveLength(41);
  expect(smtp.mails.findIndex(({ subject }) => subject === "quiet")).toBeLessThan(20);
});
