// A file arrives in one request, or in ranges through an upload session.
import type { Context } from "hono";
import { objectIn } from "../../../../base/json.ts";
import type { AreaParts } from "../area.ts";
import { ErrorAnswer, invalidRequest, itemNotFound } from "../errors.ts";
import { requireUnlocked } from "../items.ts";
import { answer, jsonBody } from "../odata.ts";
import { driveIdOf, driveItemOf } from "./drive-items.ts";
import { type Actions, type Addressed, answerItem, belowTop, CONFLICT, conflictIn } from "./routes.ts";
import { type Conflict, ensureFolder, nameOf, putFile, settle, type Target } from "./tree.ts";

const RANGE_UNIT_BYTES = 320 * 1024;
const RANGE_LIMIT_BYTES = 60 * 1024 * 1024;
/** Each range that arrives starts it again. Microsoft does not say how long it is. */
const SESSION_LIFE_MS = 15 * 60_000;

interface Session {
  at: Addressed;
  target: Target;
  ranges: Buffer[];
  receivedBytes: number;
  /** The first range sets it. */
  totalBytes?: number;
  expiresAtMs: number;
}

/** The folders on the way are made if they are missing. An address without a path means the file itself. */
function targetOf(at: Addressed, conflict: Conflict): Target {
  const name = at.names.at(-1);
  if (name !== undefined) return { parent: ensureFolder(at, at.from, at.names.slice(0, -1), at.by), name, conflict };
  const item = belowTop(at);
  return { parent: item.entry?.parent, name: nameOf(item), conflict: "replace" };
}

const statusOf = ({ expiresAtMs, receivedBytes, totalBytes }: Session) => ({
  expirationDateTime: new Date(expiresAtMs).toISOString(),
  nextExpectedRanges: receivedBytes === totalBytes ? [] : [`${receivedBytes}-`],
});

function takeRange(session: Session, header: string | undefined, bytes: Buffer): void {
  const [first, last, total] =
    header
      ?.match(/^bytes (\d+)-(\d+)\/(\d+)$/)
      ?.slice(1)
      .map(Number) ?? [];
  if (first === undefined || last === undefined || total === undefined || last < first || last >= total)
    throw invalidRequest("The Content-Range header is missing or malformed.");
  if (bytes.length !== last - first + 1)
    throw invalidRequest("The Content-Range header length does not match the provided number of bytes.");
  if (bytes.length >= RANGE_LIMIT_BYTES) throw new ErrorAnswer(413, "invalidRequest", "The range is too large.");
  if (total !== (session.totalBytes ?? total)) throw invalidRequest("The declared size of the file has changed.");
  if (first !== session.receivedBytes)
    throw new ErrorAnswer(416, "invalidRange", "The range overlaps with, or does not follow, what has been received.");
  if (last + 1 < total && bytes.length % RANGE_UNIT_BYTES !== 0)
    throw invalidRequest("The size of a range must be a multiple of 320 KiB.");
  session.ranges.push(bytes);
  Object.assign(session, { receivedBytes: last + 1, totalBytes: total });
}

export function uploads({ tenant, sharePoint }: Pick<AreaParts, "tenant" | "sharePoint">): Actions {
  /** By the proof in the session's address. */
  const sessions = new Map<string, Session>();

  async function serve(c: Context): Promise<Response> {
    if (c.req.header("authorization")) throw new ErrorAnswer(401, "unauthenticated", "The request takes no token.");
    const bytes = Buffer.from(await c.req.arrayBuffer());
    const proof = c.req.query("tempauth") ?? "";
    const session = sessions.get(proof);
    if (!session || session.expiresAtMs <= tenant.nowMs()) throw itemNotFound("The upload session was not found.");
    if (c.req.method === "GET") return c.json(statusOf(session));
    if (c.req.method === "DELETE") {
      sessions.delete(proof);
      return c.body(null, 204);
    }
    takeRange(session, c.req.header("content-range"), bytes);
    session.expiresAtMs = tenant.nowMs() + SESSION_LIFE_MS;
    if (session.receivedBytes !== session.totalBytes) return c.json(statusOf(session), 202);
    const { at, target, ranges } = session;
    const item = putFile(at, target, Buffer.concat(ranges), at.by);
    sessions.delete(proof);
    return c.json(driveItemOf({ ...at, item }), item.versions.length === 1 ? 201 : 200);
  }

  // These addresses are SharePoint's, but their errors have Graph's form.
  sharePoint.on(["GET", "PUT", "DELETE"], "/_api/v2.0/drives/:drive/uploadSession", (c) =>
    serve(c).catch((error: unknown) => {
      if (!(error instanceof ErrorAnswer)) throw error;
      return Response.json({ error: { code: error.code, message: error.message } }, { status: error.status });
    }),
  );

  return {
    async "PUT content"(c, at) {
      const bytes = Buffer.from(await c.req.arrayBuffer());
      const item = putFile(at, targetOf(at, conflictIn(c.req.query(CONFLICT), "replace")), bytes, at.by);
      return answerItem(c, { ...at, item }, item.versions.length === 1 ? 201 : 200);
    },

    async "POST createUploadSession"(c, at) {
      const { item } = (await c.req.text()) === "" ? { item: {} } : await jsonBody(c);
      const given = objectIn(item);
      const target = targetOf(at, conflictIn(given[CONFLICT], "fail"));
      if ((given.name ?? target.name) !== target.name) throw invalidRequest("The name differs from that in the path.");
      const { old } = settle(at.list, target);
      if (old) requireUnlocked(old, at.by);
      const [guid, proof] = [tenant.newGuid(), tenant.newGuid()];
      const session = { at, target, ranges: [], receivedBytes: 0, expiresAtMs: tenant.nowMs() + SESSION_LIFE_MS };
      sessions.set(proof, session);
      const uploadUrl = `${at.site.url}/_api/v2.0/drives/${driveIdOf(at.list)}/uploadSession?guid='${guid}'&tempauth=${proof}`;
      return answer(c, "microsoft.graph.uploadSession", { ...statusOf(session), uploadUrl });
    },
  };
}
