import { once } from "node:events";
import { Readable } from "node:stream";
import type { OutboundRequest, OutboundResult } from "../engine/exchange.ts";
import { codingsOf, requireKnownCodings, Undecodable } from "../language/body.ts";
import type { StoredFile } from "../language/file.ts";
import { MAX_VALUE_BYTES, MIB } from "../language/sizes.ts";
import { Agents, codeOf, RefusedAddress, Unreachable } from "./agents.ts";
import { type Chunks, decompressed } from "./content-encoding.ts";
import type { Exemption } from "./guard.ts";
import { OwnWaits } from "./own-waits.ts";
import { tlsFailure } from "./tls-failures.ts";

const LARGE_BYTES = 256 * 1024;

export interface Upload {
  length: number;
  chunks: Chunks;
}

export interface Sending {
  signal?: AbortSignal;
  /** A large response, of at most so many bytes, is read into memory once this lets it. */
  beforeLarge?(bytes: number): Promise<void>;
  /** The request's time limit stands still during these. */
  waits?: OwnWaits;
  /** Only the status matters. The body is dropped, and takes no memory. */
  ignoresBody?: boolean;
  /** The bytes of the request's `parts`. */
  upload?: Upload;
  /** Takes the body of a successful response, in place of memory. */
  save?(response: Pick<Response, "headers" | "body">): Promise<StoredFile>;
}

export interface Sender {
  /** Sends exactly one request, following no redirect, and never rejects. */
  send(request: OutboundRequest, sending?: Sending): Promise<OutboundResult>;
  close(): Promise<void>;
}

interface Response {
  status: number;
  headers: Record<string, string>;
  body: Chunks;
}

/** A body in an unknown content encoding is kept as it came, for `output: raw`. */
export async function readResponse(
  { status, headers, body }: Response,
  { beforeLarge, save }: Sending,
): Promise<OutboundResult> {
  if (save && status < 300) {
    const file = await save({ headers, body: decompressed(body, requireKnownCodings(headers["content-encoding"])) });
    return { kind: "response", status, headers, body: "", file };
  }
  const chunks: Uint8Array[] = [];
  let length = 0;
  const codings = codingsOf(headers["content-encoding"]) ?? [];
  const mostBytes = Math.min(
    (codings.length === 0 && Number(headers["content-length"])) || MAX_VALUE_BYTES,
    MAX_VALUE_BYTES,
  );
  for await (const chunk of decompressed(body, codings)) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_VALUE_BYTES) {
      const detail = `The response is larger than ${MAX_VALUE_BYTES / MIB} MiB.`;
      return { kind: "failure", cause: "too-large", detail };
    }
    if (length > LARGE_BYTES) await beforeLarge?.(mostBytes);
  }
  return { kind: "response", status, headers, body: Buffer.concat(chunks).toString("base64") };
}

function failureOf(error: unknown): OutboundResult {
  if (error instanceof RefusedAddress) return { kind: "failure", cause: "refused-address", detail: error.message };
  if (error instanceof Undecodable)
    return { kind: "failure", cause: "undecodable", detail: `The response ${error.message}.` };
  if (error instanceof Unreachable)
    return { kind: "failure", cause: "unreachable", detail: `The server cannot be reached (${error.message}).` };
  return { kind: "failure", cause: "broken", detail: `The connection broke (${codeOf(error)}).` };
}

async function contentOf({ headers, body }: OutboundRequest, upload: Upload | undefined, signal: AbortSignal) {
  if (upload === undefined) return { headers, body: body === undefined ? undefined : Buffer.from(body, "base64") };
  const stream = Readable.from(upload.chunks, { objectMode: false });
  // The headers leave with the first bytes. Until then the server takes the connection for idle, and may close it.
  await once(stream, "readable", { signal });
  // Many servers refuse an upload that does not give its length.
  return { headers: { ...headers, "content-length": String(upload.length) }, body: stream };
}

/** The status of a failed call says more than its body, so it is kept when the body cannot be. */
async function readKeepingStatus(response: Response, sending: Sending): Promise<OutboundResult> {
  const { status, headers } = response;
  if (status < 300) return readResponse(response, sending);
  const result = await readResponse(response, sending).catch((error: unknown) => {
    if (error instanceof Undecodable) return failureOf(error);
    throw error;
  });
  return result.kind === "failure"
    ? { kind: "response", status, headers, body: "", bodyProblem: result.detail }
    : result;
}

export function createSender(exemptions: readonly Exemption[]): Sender {
  const agents = new Agents(exemptions);
  return {
    async send(request, sending = {}) {
      const { method, url, clientCertificate, timeoutMs } = request;
      const { origin, pathname, search } = new URL(url);
      const abort = new AbortController();
      const giveUp = () => abort.abort();
      const cancelTimeout = (sending.waits ?? new OwnWaits()).setTimeout(giveUp, timeoutMs);
      sending.signal?.addEventListener("abort", giveUp);
      try {
        // undici would repeat an idempotent request on a new connection, which no quota had counted.
        const options = {
          origin,
          path: pathname + search,
          method,
          ...(await contentOf(request, sending.upload, abort.signal)),
          idempotent: false,
          signal: abort.signal,
        };
        const answer = await agents.for(clientCertificate).request(options);
        const joined = Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
        const response = { status: answer.statusCode, headers: Object.fromEntries(joined), body: answer.body };
        if (sending.ignoresBody) {
          // A short body is read to its end, which keeps the connection open.
          await answer.body.dump();
          return { kind: "response", ...response, body: "" };
        }
        // A body that is refused before it is read would keep its connection.
        return await readKeepingStatus(response, sending).finally(() =>
          answer.body.on("error", () => undefined).destroy(),
        );
      } catch (error) {
        if (!abort.signal.aborted) return tlsFailure(error, clientCertificate) ?? failureOf(error);
        return {
          kind: "failure",
          cause: "timeout",
          detail: `There was no full answer within ${timeoutMs / 1000} seconds.`,
        };
      } finally {
        cancelTimeout();
        sending.signal?.removeEventListener("abort", giveUp);
      }
    },
    close: () => agents.close(),
  };
}
