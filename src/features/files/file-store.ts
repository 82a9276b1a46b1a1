// A file's bytes are kept as a series of sealed blobs, so that moving one holds a single blob in memory.

import { randomBytes } from "node:crypto";
import { limitGarbage } from "../../base/garbage.ts";
import { logProblem } from "../../base/log.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Room } from "../../kernel/commit/room.ts";
import type { BacklogThrottle } from "../../kernel/execute/backlog-throttle.ts";
import { FILE_ID_PREFIX, type StoredFile } from "../../language/file.ts";
import { MAX_FILE_BYTES, MIB } from "../../language/sizes.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../quota/window.ts";
import { Keyring, SEAL_BYTES } from "../../storage/keyring.ts";
import { purgePage } from "../../storage/purge.ts";
import { keysUnder, rowKey } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { FORMAT, Outage, requireKnownFormat, type ScopeId } from "../../storage/store.ts";
import { type Label, labelled } from "./labels.ts";
import { reserving } from "./reserving.ts";
import { type FileRecord, fileFolder, fileRow, holderRow } from "./rows.ts";

/** Stored files depend on this size. */
const BLOB_BYTES = MIB;
const CHUNK_BYTES = 64 * 1024;
/** While a quiet tenant is at work, each blob of a file after its first is followed by this much rest. */
const BLOB_REST_MS = 60;

/** How long a file may take to be written, and then to reach the commit of the instance that asked for it. */
export const HAND_OVER_MS = HOUR_MS;
export const UPLOAD_LIFE_MS = DAY_MS;
/** A deletion that is cut short is taken over after this long. */
const TAKE_OVER_MS = MINUTE_MS;

/** Runs one wait on Weir's side, such as a call to storage. A caller that can wait out an outage repeats the call. */
export type Patience = <T>(call: () => Promise<T>) => Promise<T>;
const once: Patience = (call) => call();

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface NewFile extends Label {
  /** How long it is kept if no instance comes to hold it. */
  keepForMs: number;
  owner?: string;
  /** Someone outside sends it, so it is refused if the scope has no room. An instance's own files never are. */
  upload?: { declaredBytes?: number };
}

export interface OpenFile extends StoredFile {
  owner?: string;
  /** Reads from storage only as fast as the chunks are taken, and only the blobs from `start` up to `end`. */
  chunks(start?: number, end?: number): AsyncGenerator<Uint8Array>;
}

export function requireFileSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES) throw new Refusal("too-large", `The file is larger than ${MAX_FILE_BYTES / MIB} MiB.`);
}

export const noSuchFile = (id: string) =>
  new Refusal("not-found", `There is no file "${id}" in this scope. An upload that nothing uses is kept for a day.`);

/**
 * A transfer uses one buffer for all its blobs. A new one for each would live long enough to wait for a full garbage
 * collection, and ten transfers would then hold over 150 MB.
 */
const newBlobBuffer = () => Buffer.allocUnsafeSlow(SEAL_BYTES + BLOB_BYTES);

/** Cuts the bytes into pieces of one blob each, with room for the seal in front. A piece is overwritten by the next. */
async function* inBlobs(chunks: Chunks): AsyncGenerator<Buffer> {
  const blob = newBlobBuffer();
  let filled = 0;
  for await (const chunk of chunks) {
    for (let taken = 0; taken < chunk.length; ) {
      const part = chunk.subarray(taken, taken + BLOB_BYTES - filled);
      blob.set(part, SEAL_BYTES + filled);
      taken += part.length;
      filled = (filled + part.length) % BLOB_BYTES;
      if (filled === 0) yield blob;
    }
  }
  if (filled > 0) yield blob.subarray(0, SEAL_BYTES + filled);
}

interface Needs extends Pick<Storage, "rows" | "store" | "clock"> {
  room?: Room;
  throttle?: Pick<BacklogThrottle, "pace">;
}

export class FileStore {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** If this throws, what was written is deleted: at once, or after a crash when the file's row falls due. */
  async write(scope: ScopeId, given: NewFile, chunks: Chunks, patiently = once): Promise<StoredFile> {
    const { rows, store, clock, room } = this.#needs;
    const id = FILE_ID_PREFIX + randomBytes(16).toString("hex");
    const [label, key] = [labelled(given), randomBytes(32).toString("base64")];
    const keyring = new Keyring(key);
    const begun: FileRecord = {
      ...label,
      key,
      owner: given.owner,
      size: 0,
      state: "writing",
      keptUntilMs: clock.nowMs() + HAND_OVER_MS,
    };
    const reserve =
      given.upload && room && (await room.hasLimit(scope)) ? reserving({ rows, room }, scope, id, begun) : undefined;
    try {
      if (reserve) await reserve(given.upload?.declaredBytes ?? 0);
      else await patiently(() => rows.update(scope, fileRow, id, (file) => file ?? begun));
      let size = 0;
      for await (const bytes of inBlobs(chunks)) {
        if (size > 0) await patiently(() => this.#giveWay(scope));
        const name = fileFolder(scope, id) + size / BLOB_BYTES;
        size += bytes.length - SEAL_BYTES;
        requireFileSize(size);
        await reserve?.(size);
        const body = keyring.sealInPlace(bytes);
        await patiently(() => store.putBlob(name, { format: FORMAT, body }));
        limitGarbage();
      }
      const whole: FileRecord = { ...begun, size, state: "whole", keptUntilMs: clock.nowMs() + given.keepForMs };
      const { after } = await patiently(() =>
        rows.update(scope, fileRow, id, (file) => (file?.state === "writing" ? whole : file)),
      );
      if (after?.state !== "whole") throw new Refusal("bad-request", "The file took more than an hour to arrive.");
      return { id, ...label, size };
    } catch (error) {
      await this.discard(scope, id);
      throw error;
    }
  }

  /** Refuses if the scope has no such file. */
  async open(scope: ScopeId, id: string, patiently = once): Promise<OpenFile> {
    const { rows, store } = this.#needs;
    const file = (await patiently(() => rows.read(scope, fileRow, id)))?.value;
    if (file?.state !== "whole") throw noSuchFile(id);
    const { name, contentType, size, key, owner } = file;
    const giveWay = () => this.#giveWay(scope);
    async function* chunks(start = 0, end = size) {
      const [keyring, buffer] = [new Keyring(key), newBlobBuffer()];
      for (let index = Math.floor(start / BLOB_BYTES); index * BLOB_BYTES < end; index++) {
        if (index > 0) await patiently(giveWay);
        const blob = await patiently(() => store.getBlob(fileFolder(scope, id) + index, buffer));
        if (blob === undefined) throw noSuchFile(id);
        requireKnownFormat(blob.format, `The file ${id}`);
        const offset = index * BLOB_BYTES;
        const bytes = keyring.openInPlace(blob.body).subarray(Math.max(start - offset, 0), end - offset);
        limitGarbage();
        for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield Buffer.from(bytes.subarray(at, at + CHUNK_BYTES));
      }
    }
    return { id, name, contentType, size, owner, chunks };
  }

  /** For a file whose id nobody has been given, or that its sender is done with. After an outage, the file's due time sees to it instead. */
  async discard(scope: ScopeId, id: string, { unlessHeld = false } = {}): Promise<void> {
    const { rows, clock } = this.#needs;
    const doomed = { state: "deleting", keptUntilMs: clock.nowMs() + TAKE_OVER_MS } as const;
    const isSpared = async () =>
      unlessHeld && (await rows.list(scope, holderRow, { under: `${id}|`, limit: 1 })).length > 0;
    try {
      const { after } = await rows.update(scope, fileRow, id, async (file) =>
        file && !(await isSpared()) ? { ...file, ...doomed } : file,
      );
      if (after?.state !== "whole") await this.purge(scope, id);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      logProblem("blob-not-deleted", { scope }, error.message);
    }
  }

  /** Removes all that is left of a file in the state `deleting`. */
  async purge(scope: ScopeId, id: string): Promise<void> {
    const { rows, store } = this.#needs;
    while (!(await purgePage(store, scope, keysUnder(rowKey(holderRow, `${id}|`)), fileFolder(scope, id))));
    await rows.update(scope, fileRow, id, () => undefined);
  }

  async #giveWay(scope: ScopeId): Promise<void> {
    await this.#needs.throttle?.pace(scope, BLOB_REST_MS);
  }
}
