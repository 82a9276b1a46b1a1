import { TableClient } from "@azure/data-tables";
import { SCOPES_TABLE, SERVICE_TABLE } from "../names.ts";
import type { Partition, Range, StoredRow, Transaction, Write } from "../store.ts";
import { RETRIES, unlessMissing, withDeadline } from "./calls.ts";
import { keyPrefixOf, TAG_PREFIX, toRow } from "./entities.ts";
import { type Credential, endpointOf, type StorageAccess } from "./identity.ts";
import { StorageLimiter } from "./limiter.ts";
import { Transactions } from "./transactions.ts";

const MAX_PAGE_ROWS = 1000;

interface Table {
  client: TableClient;
  transactions: Transactions;
}

/** The SDK's `odata` tag leaves some values unquoted. */
function quoted(value: string): string {
  return `'${value.replaceAll("'", "''")}'`;
}

export class Tables {
  readonly #scopes: Table;
  readonly #service: Table;
  readonly #limiter = new StorageLimiter();

  constructor(access: StorageAccess, credential: Credential) {
    const options = {
      allowInsecureConnection: "connection" in access,
      retryOptions: {
        maxRetries: RETRIES.count,
        retryDelayInMs: RETRIES.delayMs,
        maxRetryDelayInMs: RETRIES.maxDelayMs,
      },
    };
    const open = (name: string): Table => {
      const client =
        "account" in access
          ? new TableClient(endpointOf(access.account, "table"), name, credential, options)
          : TableClient.fromConnectionString(access.connection, name, options);
      return { client, transactions: new Transactions(client) };
    };
    this.#scopes = open(SCOPES_TABLE);
    this.#service = open(SERVICE_TABLE);
  }

  async create(): Promise<void> {
    await withDeadline((abortSignal) =>
      Promise.all([
        this.#scopes.client.createTable({ abortSignal }),
        this.#service.client.createTable({ abortSignal }),
      ]),
    );
  }

  async get(partition: Partition, key: string): Promise<StoredRow | undefined> {
    const entity = await this.#limiter.send(partition, (abortSignal) =>
      unlessMissing(this.#table(partition).client.getEntity(partition, keyPrefixOf(partition) + key, { abortSignal })),
    );
    return entity && toRow(entity);
  }

  async list(partition: Partition, { after, before, limit, tags }: Range): Promise<StoredRow[]> {
    const filter = [
      `PartitionKey eq ${quoted(partition)}`,
      `RowKey gt ${quoted(keyPrefixOf(partition) + after)}`,
      `RowKey lt ${quoted(keyPrefixOf(partition) + before)}`,
      ...Object.entries(tags ?? {}).map(([name, value]) => `${TAG_PREFIX}${name} eq ${quoted(value)}`),
    ].join(" and ");
    const rows: StoredRow[] = [];
    let continuationToken: string | undefined;
    // A page can be empty and still have a successor.
    do {
      const maxPageSize = Math.min(limit - rows.length, MAX_PAGE_ROWS);
      const { value: page } = await this.#limiter.send(partition, (abortSignal) =>
        this.#table(partition)
          .client.listEntities({ queryOptions: { filter }, abortSignal })
          .byPage({ maxPageSize, continuationToken })
          .next(),
      );
      rows.push(...(page ?? []).map(toRow));
      continuationToken = page?.continuationToken;
    } while (continuationToken !== undefined && rows.length < limit);
    return rows;
  }

  transact(partition: Partition, writes: readonly Write[]): Promise<Transaction> {
    const submit = (abortSignal: AbortSignal) =>
      this.#table(partition).transactions.send(partition, writes, abortSignal);
    return this.#limiter.send(partition, submit, { rows: writes.length });
  }

  #table(partition: Partition): Table {
    return partition.startsWith("$") ? this.#service : this.#scopes;
  }
}
