import { MAX_TRANSACTION_WRITES, type Range, type ScopeId, type Store } from "./store.ts";

const BLOBS_AT_ONCE = 50;

/** Deletes one page of a range of rows and of a folder of blobs. True once nothing is left of either. */
export async function purgePage(
  store: Store,
  scope: ScopeId,
  range: Pick<Range, "after" | "before">,
  folder?: string,
  isSpared: (key: string) => boolean = () => false,
): Promise<boolean> {
  const listed = await store.list(scope, { ...range, limit: MAX_TRANSACTION_WRITES });
  const rows = listed.filter(({ key }) => !isSpared(key));
  const names = folder === undefined ? [] : await store.listBlobs(folder, BLOBS_AT_ONCE);
  // Blobs go first, since only its row knows of one outside the folder.
  await Promise.all(
    [...new Set([...names, ...rows.flatMap(({ blob }) => blob ?? [])])].map((name) => store.deleteBlob(name)),
  );
  const deletions = rows.map(({ key }) => ({ kind: "delete" as const, key }));
  const landed = rows.length === 0 || (await store.transact(scope, deletions)).kind === "landed";
  return landed && listed.length < MAX_TRANSACTION_WRITES && names.length < BLOBS_AT_ONCE;
}
