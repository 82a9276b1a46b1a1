import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { callWebhook } from "../../src/features/mail/webhook.ts";
import { parseExemption } from "../../src/outbound/guard.ts";
import { createSender } from "../../src/outbound/http.ts";

function* endless() {
  for (;;) yield Buffer.alloc(65_536);
}

test("a webhook is delivered by its status, however long the answer's body is", async () => {
  const server = createServer((_request, response) => Readable.from(endless()).pipe(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const sender = createSender([parseExemption(host)]);
  onTestFinished(() => sender.close().then(() => server.close()));
  expect(await callWebhook(sender, { id: "a", url: `http://${host}/`, body: "{}" }, [])).toEqual([]);
});
