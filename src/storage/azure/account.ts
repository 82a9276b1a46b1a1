import { channel } from "node:diagnostics_channel";
import { ContainerClient } from "@azure/storage-blob";
import { QueueClient } from "@azure/storage-queue";
import { BLOB_CONTAINER, POISON_QUEUE, QUEUED_CHANNEL, WORK_QUEUE } from "../names.ts";
import type { Store } from "../store.ts";
import { bodyBytesOf } from "../writes.ts";
import { Blobs } from "./blobs.ts";
import { RETRIES, withDeadline } from "./calls.ts";
import { endpointOf, managedIdentity, type StorageAccess } from "./identity.ts";
import { StorageLimiter } from "./limiter.ts";
import { Tables } from "./tables.ts";

const QUEUE_CALLS_IN_FLIGHT = 64;

const queued = channel(QUEUED_CHANNEL);
/** Tells the size of the bodies that are sent as rows and blobs, for whoever counts them. */
const written = channel("weir:written");

/** The store on a storage account. It creates its tables, queues and container before its first call. */
export function connectAccount(access: StorageAccess): Store {
  const options = {
    retryOptions: {
      maxTries: RETRIES.count + 1,
      retryDelayInMs: RETRIES.delayMs,
      maxRetryDelayInMs: RETRIES.maxDelayMs,
    },
  };
  const credential = managedIdentity("account" in access ? access.clientId : undefined);
  const queue = (name: string) =>
    "account" in access
      ? new QueueClient(`${endpointOf(access.account, "queue")}/${name}`, credential, options)
      : new QueueClient(access.connection, name, options);
  const tables = new Tables(access, credential);
  const container =
    "account" in access
      ? new ContainerClient(`${endpointOf(access.account, "blob")}/${BLOB_CONTAINER}`, credential, options)
      : new ContainerClient(access.connection, BLOB_CONTAINER, options);
  const blobs = new Blobs(container);
  const [work, poison] = [queue(WORK_QUEUE), queue(POISON_QUEUE)];

  let created: Promise<unknown> | undefined;
  async function ready(): Promise<void> {
    created ??= Promise.all([
      tables.create(),
      ...[container, work, poison].map((client) =>
        withDeadline<unknown>((abortSignal) => client.createIfNotExists({ abortSignal })),
      ),
    ]).catch((error: unknown) => {
      created = undefined;
      throw error;
    });
    await created;
  }
  const queueLimiter = new StorageLimiter(QUEUE_CALLS_IN_FLIGHT);
  const onQueue = <T>(call: (abortSignal: AbortSignal) => Promise<T>, scope: string = WORK_QUEUE) =>
    ready().then(() => queueLimiter.send(scope, call));

  return {
    get: (partition, key) => ready().then(() => tables.get(partition, key)),
    list: (partition, range) => ready().then(() => tables.list(partition, range)),
    transact(partition, writes) {
      if (written.hasSubscribers) written.publish(bodyBytesOf(writes));
      return ready().then(() => tables.transact(partition, writes));
    },

    putBlob(name, blob) {
      written.publish(blob.body.length);
      return ready().then(() => blobs.put(name, blob));
    },
    getBlob: (name, into) => ready().then(() => blobs.get(name, into)),
    deleteBlob: (name) => ready().then(() => blobs.delete(name)),
    listBlobs: (prefix, limit) => ready().then(() => blobs.list(prefix, limit)),

    queueLengths: () =>
      onQueue(async (abortSignal) => {
        const lengthOf = async (queue: QueueClient) =>
          (await queue.getProperties({ abortSignal })).approximateMessagesCount ?? 0;
        return { work: await lengthOf(work), poison: await lengthOf(poison) };
      }),

    send: (message, delaySeconds, { isForOthers, scope } = { isForOthers: false }) =>
      onQueue(async (abortSignal) => {
        const text = Buffer.from(message).toString("base64");
        await work.sendMessage(text, { visibilityTimeout: delaySeconds, messageTimeToLive: -1, abortSignal });
        if (!isForOthers) queued.publish(delaySeconds * 1000);
      }, scope),
  };
}
