import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { connectAccount } from "../../src/storage/azure/account.ts";
import { Busy, Outage } from "../../src/storage/store.ts";

test.for([
  [503, true],
  [500, true],
  [403, false],
])("storage that answers %i is only busy: %s", async ([status, isBusy], { onTestFinished }) => {
  const server = createServer((_request, response) => response.writeHead(status).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/a`;
  const endpoints = ["Blob", "Queue", "Table"].map((service) => `${service}Endpoint=${url}`).join(";");
  const store = connectAccount({
    connection: `DefaultEndpointsProtocol=http;AccountName=a;AccountKey=YQ==;${endpoints}`,
  });
  const error = await store.get("s", "a").catch((thrown) => thrown);
  expect([error instanceof Outage, error instanceof Busy]).toEqual([true, isBusy]);
});
