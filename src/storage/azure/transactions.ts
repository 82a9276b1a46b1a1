// Writes a transaction's body directly. The SDK builds each row as a request of its own and runs it through a pipeline,
// which took a quarter of a busy worker's thread. A test checks that the text is the SDK's, byte for byte.
import { randomUUID } from "node:crypto";
import {
  createDefaultHttpClient,
  createHttpHeaders,
  createPipelineRequest,
  type Pipeline,
  type PipelineResponse,
  RestError,
} from "@azure/core-rest-pipeline";
import type { TableClient } from "@azure/data-tables";
import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { toJson } from "../../base/json.ts";
import type { Partition, Row, Transaction, Write } from "../store.ts";
import { keyPrefixOf, shapeOf, toEntity } from "./entities.ts";

/** These have nothing to do for a finished text. The SDK's signing, proxy and retries stay. */
const IDLE_POLICIES = [
  "serializationPolicy",
  "deserializationPolicy",
  "formDataPolicy",
  "multipartPolicy",
  "tracingPolicy",
  "userAgentPolicy",
];

/** A guard failed: the row is missing, exists already, or has another ETag. */
const REFUSALS = [404, 409, 412];

const PART = "content-type: application/http\r\ncontent-transfer-encoding: binary\r\n\r\n";
const MINIMAL = "Accept: application/json;odata=minimalmetadata\r\nDataServiceVersion: 3.0\r\n";
const CREATE = `Content-Type: application/json;odata=nometadata\r\n${MINIMAL}Prefer: return-no-content\r\n`;
const PUT = "Content-Type: application/json\r\nDataServiceVersion: 3.0\r\nAccept: application/json\r\n";

/** A merge sets the properties that it is given and keeps any others. */
type Sent = Write | { kind: "merge"; row: Row; etag: string };

const inUrl = (key: string) => encodeURIComponent(key.replaceAll("'", "''"));

function requestOf(tableUrl: string, partition: Partition, prefix: string, write: Sent): string {
  const rowKey = prefix + (write.kind === "delete" ? write.key : write.row.key);
  const url = `${tableUrl}(PartitionKey='${inUrl(partition)}',RowKey='${inUrl(rowKey)}')`;
  if (write.kind === "delete") return `DELETE ${url} HTTP/1.1\r\n${MINIMAL}If-Match: *\r\n\r\n`;
  const entity = toJson(toEntity(partition, rowKey, write.row));
  if (write.kind === "create") return `POST ${tableUrl} HTTP/1.1\r\n${CREATE}\r\n\r\n${entity}`;
  const guard = "etag" in write ? `If-Match: ${write.etag}\r\n` : "";
  return `${write.kind === "merge" ? "PATCH" : "PUT"} ${url} HTTP/1.1\r\n${PUT}${guard}\r\n\r\n${entity}`;
}

/** `id` is random, so no row can hold the boundary. */
function bodyOf(id: string, tableUrl: string, partition: Partition, writes: readonly Sent[]): string {
  const prefix = keyPrefixOf(partition);
  let body = `--batch_${id}\r\ncontent-type: multipart/mixed; boundary=changeset_${id}\r\n\r\n\r\n`;
  for (const write of writes)
    body += `--changeset_${id}\r\n${PART}${requestOf(tableUrl, partition, prefix, write)}\r\n`;
  return `${body}--changeset_${id}--\r\n--batch_${id}--\r\n`;
}

/** The answer has a part for each write, or else one part for the write that failed. */
function resultOf({ status, bodyAsText }: PipelineResponse, writes: number): Transaction {
  const text = bodyAsText ?? "";
  const statusCode = status >= 300 ? status : Number(/^HTTP\/1\.1 ([3-5]\d\d)/m.exec(text)?.[1] ?? status);
  if (statusCode >= 300) {
    const message = /"value":\s*"((?:[^"\\]|\\[^n])*)/.exec(text)?.[1] ?? `The transaction failed with ${statusCode}.`;
    // The message starts with the offender's position, unless there was only one write.
    if (REFUSALS.includes(statusCode)) return { kind: "refused", index: Number(/^(\d+):/.exec(message)?.[1] ?? 0) };
    throw new RestError(message, { statusCode });
  }
  const parts = text.split("--changesetresponse_").slice(1, -1);
  if (parts.length !== writes) throw new Error("The transaction's answer is incomplete.");
  return { kind: "landed", etags: parts.map((part) => /^ETag: (.*)/m.exec(part)?.[1]) };
}

/** Sends one table's transactions, with its client's credentials and settings. */
export class Transactions {
  readonly #http = createDefaultHttpClient();
  readonly #pipeline: Pipeline;
  readonly #tableUrl: string;
  readonly #batchUrl: string;
  /** The ETag and the shape of the guarded rows that were written last. */
  readonly #shapes = new LRUCache<string, string>(atMost(10_000));

  constructor({ url, tableName, pipeline }: TableClient) {
    // A connection string with a shared access signature leaves that in the query.
    const { origin, pathname, search } = new URL(url);
    const account = origin + pathname.replace(/\/$/, "");
    this.#tableUrl = `${account}/${tableName}`;
    this.#batchUrl = `${account}/$batch${search}`;
    this.#pipeline = pipeline.clone();
    for (const name of IDLE_POLICIES) this.#pipeline.removePolicy({ name });
  }

  async send(partition: Partition, writes: readonly Write[], abortSignal: AbortSignal): Promise<Transaction> {
    const id = randomUUID();
    const request = createPipelineRequest({
      method: "POST",
      url: this.#batchUrl,
      headers: createHttpHeaders({
        accept: "application/json",
        "accept-charset": "UTF-8",
        "content-type": `multipart/mixed; boundary=batch_${id}`,
        dataserviceversion: "3.0;",
        maxdataserviceversion: "3.0;NetFx",
        "x-ms-version": "2019-02-02",
      }),
      body: bodyOf(
        id,
        this.#tableUrl,
        partition,
        writes.map((write) => this.#cheapest(partition, write)),
      ),
      allowInsecureConnection: this.#batchUrl.startsWith("http:"),
      abortSignal,
    });
    const result = resultOf(await this.#pipeline.sendRequest(this.#http, request), writes.length);
    if (result.kind === "landed")
      for (const [index, write] of writes.entries())
        if (write.kind === "create" || write.kind === "replace")
          this.#shapes.set(`${partition}/${write.row.key}`, `${result.etags[index]} ${shapeOf(write.row)}`);
    return result;
  }

  /**
   * Azurite replaces a row by removing and inserting it, which in a large table takes more than twice as long as a
   * merge. The two have the same result where the ETag shows that the row has just the properties that are written.
   */
  #cheapest(partition: Partition, write: Write): Sent {
    if (write.kind !== "replace") return write;
    const isAlike = this.#shapes.get(`${partition}/${write.row.key}`) === `${write.etag} ${shapeOf(write.row)}`;
    return isAlike ? { ...write, kind: "merge" } : write;
  }
}
