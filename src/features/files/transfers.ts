// Streams the files of a workflow's calls between storage and the network.
import { unescape as percentDecoded } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../base/refusal.ts";
import type { OutboundRequest, OutboundResult } from "../../engine/exchange.ts";
import type { CallSender } from "../../kernel/execute/calls.ts";
import { MAX_FILE_BYTES, MIB } from "../../language/sizes.ts";
import type { Sender, Sending, Upload } from "../../outbound/http.ts";
import { OwnWaits } from "../../outbound/own-waits.ts";
import type { Release, Shares } from "../../quota/fair-slots.ts";
import { FairSlots } from "../../quota/fair-slots.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import { Outage, type ScopeId } from "../../storage/store.ts";
import { base64Length, inBase64 } from "./base64.ts";
import { type Chunks, type FileStore, HAND_OVER_MS, type Patience, requireFileSize } from "./file-store.ts";
import { nameInDisposition } from "./labels.ts";

/** A worker moves so many large files at once, and so many for one tenant. Each holds a few MiB of memory. */
const LARGE_TRANSFERS: Shares = { total: 64, perTenant: 16, kept: 24, stuckMs: 1000 };
const LARGE_BYTES = 256 * 1024;
/** About a minute of pauses. */
const MAX_TRIES = 35;

const isOwnProblem = (error: unknown) => error instanceof Refusal || error instanceof Outage;

interface Source {
  size: number;
  chunks(): Chunks;
}

/** One call that sends or receives files. */
class Transfer {
  /** Why the call failed, if the cause lies with its files and not with the network. */
  problem?: Refusal | Outage;
  readonly #fileStore: FileStore;
  readonly #slots: FairSlots;
  readonly #scope: ScopeId;
  readonly #dropped: AbortSignal;
  readonly #waits: OwnWaits;
  #slot?: Promise<Release | undefined>;

  constructor(fileStore: FileStore, slots: FairSlots, scope: ScopeId, dropped: AbortSignal, waits = new OwnWaits()) {
    this.#fileStore = fileStore;
    this.#slots = slots;
    this.#scope = scope;
    this.#dropped = dropped;
    this.#waits = waits;
  }

  async upload(parts: NonNullable<OutboundRequest["parts"]>): Promise<Upload> {
    const opened: Source[] = [];
    let filesBytes = 0;
    for (const part of parts) {
      if (typeof part === "string") {
        opened.push({ size: Buffer.byteLength(part, "base64"), chunks: () => [Buffer.from(part, "base64")] });
        continue;
      }
      const file = await this.#fileStore.open(this.#scope, part.file, this.#patiently);
      const { start, end, of } = part.range ?? { start: 0, end: file.size, of: file.size };
      // The size in a file's value is the workflow's to change, and a range that trusted it could cut the file short.
      if (of !== file.size)
        throw new Refusal(
          "bad-request",
          `The file "${file.name}" has ${file.size} bytes, but its \`size\` says ${of}.`,
        );
      const plain = { size: end - start, chunks: () => file.chunks(start, end) };
      opened.push(part.asBase64 ? { size: base64Length(plain.size), chunks: () => inBase64(plain.chunks()) } : plain);
      filesBytes += end - start;
    }
    if (filesBytes > MAX_FILE_BYTES)
      throw new Refusal("too-large", `Its files are larger than ${MAX_FILE_BYTES / MIB} MiB together.`);
    await this.#admit(filesBytes);
    return { length: opened.reduce((sum, { size }) => sum + size, 0), chunks: this.#inTurn(opened) };
  }

  save(path: string): Sending["save"] {
    return async ({ headers, body }) => {
      const given = {
        name: nameInDisposition(headers["content-disposition"]) ?? percentDecoded(path),
        contentType: headers["content-type"],
        keepForMs: HAND_OVER_MS,
      };
      try {
        requireFileSize(Number(headers["content-length"]));
        return await this.#fileStore.write(this.#scope, given, this.#admitted(body), this.#patiently);
      } catch (error) {
        if (isOwnProblem(error)) this.problem = error;
        throw error;
      }
    };
  }

  async end(): Promise<void> {
    (await this.#slot)?.();
  }

  async *#inTurn(parts: readonly Source[]) {
    try {
      for (const part of parts) for await (const chunk of part.chunks()) yield chunk;
    } catch (error) {
      if (isOwnProblem(error)) this.problem = error;
      throw error;
    }
  }

  async *#admitted(chunks: AsyncIterable<Uint8Array>) {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      await this.#admit(bytes);
      yield chunk;
    }
  }

  async #admit(bytes: number): Promise<void> {
    if (bytes <= LARGE_BYTES) return;
    this.#slot ??= this.#waits.during(this.#slots.acquire(this.#scope, this.#dropped));
    await this.#slot;
  }

  readonly #patiently: Patience = async (call) => {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#waits.during(call());
      } catch (error) {
        if (!(error instanceof Outage) || tries === MAX_TRIES || this.#dropped.aborted) throw error;
        await this.#waits.during(sleep(Math.min(50 * 2 ** tries, 2000)));
      }
    }
  };
}

/** An outage of Weir's own storage is not the workflow's error, so it gives no result, and the call is made again. */
function resultOf(problem: Refusal | Outage): OutboundResult | undefined {
  if (problem instanceof Outage) return undefined;
  return { kind: "failure", cause: problem.code === "too-large" ? "too-large" : "no-file", detail: problem.message };
}

export function sendingFiles(sender: Pick<Sender, "send">, fileStore: FileStore): CallSender {
  const slots = new FairSlots(LARGE_TRANSFERS);
  return {
    async send(scope, request, sending) {
      const { parts, saveAs } = request;
      if (parts === undefined && saveAs === undefined) return sender.send(request, sending);
      const transfer = new Transfer(fileStore, slots, scope, sending.signal, sending.waits);
      try {
        const upload = parts && (await transfer.upload(parts));
        if (sending.signal.aborted) return undefined;
        const save = saveAs === undefined ? undefined : transfer.save(saveAs);
        const result = await sender.send(request, { ...sending, upload, save });
        return result.kind === "failure" && transfer.problem ? resultOf(transfer.problem) : result;
      } catch (error) {
        if (isOwnProblem(error)) return resultOf(error);
        if (!(error instanceof Unreadable)) throw error;
        return { kind: "failure", cause: "no-file", detail: "A file's record in storage is damaged." };
      } finally {
        await transfer.end();
      }
    },
  };
}
