import { z } from "zod";
import { contentChunks } from "../../http/input.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { fileId, MAX_FILE_LABEL, MAX_PARTS, type StoredFile, storedFile } from "../../language/file.ts";
import { MAX_FILE_BYTES } from "../../language/sizes.ts";
import type { ScopeId } from "../../storage/store.ts";
import { download } from "./download.ts";
import { type FileStore, type OpenFile, requireFileSize, UPLOAD_LIFE_MS } from "./file-store.ts";

const FILES = `${SCOPE}/files` as const;
const label = z.string().min(1).max(MAX_FILE_LABEL);

const created = (scope: ScopeId, file: StoredFile) =>
  ({ status: 201, body: file, location: `/v1/scopes/${scope}/files/${file.id}` }) as const;

async function* joined(parts: readonly OpenFile[]) {
  for (const part of parts) yield* part.chunks();
}

export const fileRoutes = (fileStore: FileStore) => [
  scopeRoute(
    {
      method: "post",
      path: FILES,
      operationId: "uploadFile",
      summary: "Store the body as a file, to put into a start's input or an event",
      role: "member",
      query: z.strictObject({ name: label.default("file") }),
      consumes: ["*/*"],
      answers: { 201: storedFile },
    },
    async ({ scope, request, query: { name } }) => {
      const given = { name, contentType: request.headers.get("content-type") ?? undefined, keepForMs: UPLOAD_LIFE_MS };
      return created(scope.id, await fileStore.write(scope.id, given, contentChunks(request, MAX_FILE_BYTES)));
    },
  ),

  scopeRoute(
    {
      method: "post",
      path: `${FILES}/join`,
      operationId: "joinFiles",
      summary: "Make one file from several, for a file that is too large for one request",
      role: "member",
      body: z.strictObject({
        name: label,
        contentType: label.optional(),
        parts: z.array(fileId).min(1).max(MAX_PARTS),
      }),
      answers: { 201: storedFile },
    },
    async ({ scope, body: { parts: ids, ...given } }) => {
      const parts = await Promise.all(ids.map((id) => fileStore.open(scope.id, id)));
      requireFileSize(parts.reduce((sum, { size }) => sum + size, 0));
      return created(scope.id, await fileStore.write(scope.id, { ...given, keepForMs: UPLOAD_LIFE_MS }, joined(parts)));
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${FILES}/{id}`,
      operationId: "downloadFile",
      summary: "A file's bytes, as an attachment",
      role: "reader",
      params: z.object({ id: z.string().regex(/^[\w-]{1,128}$/, "Expected the id of a file.") }),
      answers: { 200: z.file() },
    },
    async ({ scope, params: { id } }) => download(await fileStore.open(scope.id, id)),
  ),
];
