import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { TableClient } from "@azure/data-tables";
import { expect, onTestFinished, test } from "vitest";
import { keyPrefixOf } from "../../src/storage/azure/entities.ts";
import { Transactions } from "../../src/storage/azure/transactions.ts";

const RANDOM = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const AS_SENT = ["accept", "content-type", "dataserviceversion", "maxdataserviceversion", "x-ms-version"];

/** A server that notes what it is sent, and gives one answer to everything. */
async function listening(status, answer, secret = "AccountName=a;AccountKey=a2V5") {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const head = [url, headers.authorization?.split(":")[0], ...AS_SENT.map((name) => headers[name])];
    requests.push([...head, await text(request)].join("\n").replaceAll(RANDOM, "ID"));
    response.writeHead(status, { "content-type": "multipart/mixed" }).end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const connection = `DefaultEndpointsProtocol=http;TableEndpoint=http://127.0.0.1:${server.address().port}/a;${secret}`;
  const options = { allowInsecureConnection: true, retryOptions: { maxRetries: 1, retryDelayInMs: 1 } };
  const client = TableClient.fromConnectionString(connection, "rows", options);
  const transactions = new Transactions(client);
  return { requests, client, send: (writes) => transactions.send("$p", writes) };
}

test.for(["AccountName=a;AccountKey=a2V5", "SharedAccessSignature=sv=2019-02-02&sp=rwau&sig=c2ln"])(
  "a transaction is sent just as the SDK would send it, with %s",
  async (secret) => {
    const { requests, client, send } = await listening(400, "", secret);
    const body = Buffer.alloc(70_000, "é");
    const row = (key) => ({ key, format: 6, commits: "a b", tags: { kind: 'a "task"\r\n' }, body });
    const entity = (key) => ({
      ...{ partitionKey: "$p", rowKey: keyPrefixOf("$p") + key, format: 6, commits: "a b", tag_kind: 'a "task"\r\n' },
      ...{ body0: body.subarray(0, 65_536), body1: body.subarray(65_536) },
    });
    const [first, second, third, fourth] = [1, 2, 3, 4].map((each) => `${each}|o'k %é(:@+&~!`);
    const etag = `W/"datetime'2026-01-01T00%3A00%3A00Z'"`;
    const ours = send([
      { kind: "create", row: row(first) },
      { kind: "put", row: row(second) },
      { kind: "replace", row: row(third), etag },
      { kind: "delete", key: fourth },
    ]);
    await expect(ours).rejects.toMatchObject({ statusCode: 400 });
    const theirs = client.submitTransaction([
      ["create", entity(first)],
      ["upsert", entity(second), "Replace"],
      ["update", entity(third), "Replace", { etag }],
      ["delete", entity(fourth)],
    ]);
    await expect(theirs).rejects.toMatchObject({ statusCode: 400 });
    expect(requests[0]).toBe(requests[1]);
  },
);

const answerOf = (...parts) =>
  `--batchresponse_1\r\nContent-Type: multipart/mixed; boundary=changesetresponse_2\r\n\r\n${parts
    .map((part) => `--changesetresponse_2\r\nContent-Type: application/http\r\n\r\nHTTP/1.1 ${part}\r\n`)
    .join("")}--changesetresponse_2--\r\n--batchresponse_1--\r\n`;
const failed = (status, value) => `${status}\r\n\r\n${JSON.stringify({ "odata.error": { message: { value } } })}`;
const TWO = ["a", "b"].map((key) => ({ kind: "delete", key }));

test("the answers that Azurite never gives are not taken for success", async () => {
  const sent = async (...answer) => (await listening(...answer)).send(TWO);
  expect(await sent(202, answerOf(failed("412 Precondition Failed", "1:No.\nRequestId:7")))).toEqual({
    kind: "refused",
    index: 1,
  });
  await expect(sent(202, answerOf(failed("503 Server Busy", "0:Busy.\nRequestId:7")))).rejects.toMatchObject({
    statusCode: 503,
    message: "0:Busy.",
  });
  await expect(sent(202, answerOf("204 No Content\r\n"))).rejects.toThrow("incomplete");
  await expect(sent(200, "<html>")).rejects.toThrow("incomplete");

  const busy = await listening(503, "");
  await expect(busy.send(TWO)).rejects.toMatchObject({ statusCode: 503 });
  expect(busy.requests).toHaveLength(2);
});

test("a row that keeps its properties is merged, as the SDK would, and any other is replaced", async () => {
  const { requests, client, send } = await listening(202, answerOf("204 No Content\r\nETag: one\r\n"));
  const row = { key: "a", format: 6, body: Buffer.from("a") };
  await send([{ kind: "create", row }]);
  await send([{ kind: "replace", row, etag: "one" }]);
  const entity = { partitionKey: "$p", rowKey: `${keyPrefixOf("$p")}a`, format: 6, body0: row.body };
  await client.submitTransaction([["update", entity, "Merge", { etag: "one" }]]);
  expect(requests[1]).toBe(requests[2]);
  await send([{ kind: "replace", row, etag: "another worker's" }]);
  expect(requests[3]).toContain("\r\nPUT ");
});
