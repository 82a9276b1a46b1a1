// The files of a mail: checked before it is queued, and kept until it has left.
import { Refusal } from "../../base/refusal.ts";
import { fault } from "../../engine/fault.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import { isActive } from "../../kernel/instance/record.ts";
import type { StoredFile } from "../../language/file.ts";
import { MIB } from "../../language/sizes.ts";
import { rowKey } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { FileStore, OpenFile } from "../files/file-store.ts";
import { holdFile } from "../files/holding.ts";
import { labelled } from "../files/labels.ts";
import { unqueuedEmails } from "./letters.ts";
import { type Dispatch, dispatchRow } from "./outbox.ts";

/** Encoding adds over a third, and Exchange Online takes 35 MB by default. */
const MAX_BYTES_BY_SMTP = 20 * MIB;
/** Graph takes a request of 4 MiB, which holds the body too. */
const MAX_BYTES_BY_MAILBOX = 2.5 * MIB;

/** A workflow can change anything in a file's value. Its name and type are taken from there, but never its size. */
export function openAttachments(
  fileStore: FileStore,
  scope: ScopeId,
  files: readonly StoredFile[] = [],
): Promise<OpenFile[]> {
  return Promise.all(files.map(async (file) => ({ ...(await fileStore.open(scope, file.id)), ...labelled(file) })));
}

/** Fails each `call: email` whose files are missing or too large. */
export async function checkAttachments(fileStore: FileStore, draft: Draft): Promise<void> {
  const { instance, scope, nowMs } = draft;
  const most = scope.mailbox ? MAX_BYTES_BY_MAILBOX : MAX_BYTES_BY_SMTP;
  for (const { id: bookmark, need } of isActive(instance) ? unqueuedEmails(instance) : []) {
    try {
      const files = await openAttachments(fileStore, scope.id, need.attachments);
      const bytes = files.reduce((sum, { size }) => sum + size, 0);
      if (bytes > most)
        throw new Refusal(
          "too-large",
          `The attachments have ${bytes} bytes, and a mail of this scope can carry ${most / MIB} MiB. Send a link to a large file.`,
        );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { error: refused } = fault("validation", error.message, error.status);
      addInput(draft, { kind: "outcome", atMs: nowMs, bookmark, error: refused });
    }
  }
}

/** Makes each row that this commit adds to the outbox a holder of its files, since it can outlast the instance. */
export async function holdAttachments(needs: Pick<Storage, "rows" | "clock">, { scope, also }: Draft): Promise<void> {
  for (const { id, after } of also.filter(({ type }) => type === dispatchRow)) {
    const files = (after as Dispatch).parcels.flatMap((each) => (each.kind === "letter" && each.attachments) || []);
    const ids = [...new Set(files.map((file) => file.id))];
    await Promise.all(ids.map((file) => holdFile(needs, scope.id, file, rowKey(dispatchRow, id))));
  }
}
