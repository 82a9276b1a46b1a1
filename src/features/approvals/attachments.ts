// The files that an approval shows, or that come with an answer.
import { Refusal } from "../../base/refusal.ts";
import type { StoredFile } from "../../language/file.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type FileStore, noSuchFile } from "../files/file-store.ts";
import { labelled } from "../files/labels.ts";

export interface NamedFile {
  id: string;
  name?: string;
  /** If given, only an upload with this mark will do. */
  owner?: string;
}

/** The scope's own files, or why one cannot be had. Only a name is taken on trust; size and type come from storage. */
export async function storedFiles(
  fileStore: FileStore,
  scope: ScopeId,
  named: readonly NamedFile[],
): Promise<StoredFile[] | string> {
  try {
    return await Promise.all(
      named.map(async ({ id, name, owner }) => {
        const { contentType, size, ...stored } = await fileStore.open(scope, id);
        if (owner !== undefined && stored.owner !== owner) throw noSuchFile(id);
        return { id, name: labelled({ name: name ?? stored.name }).name, contentType, size };
      }),
    );
  } catch (error) {
    if (error instanceof Refusal && error.code === "not-found") return error.message;
    throw error;
  }
}
