// The value that stands for a file in a workflow's data. The bytes stay in storage.
import { z } from "zod";
import { isObject } from "../base/json.ts";

/** For a file's name, and for its content type. */
export const MAX_FILE_LABEL = 255;
/** Of a multipart form, or of a file that is joined from several. */
export const MAX_PARTS = 1000;

/** The prefix lets the host find the files in a JSON text without parsing it. */
export const FILE_ID_PREFIX = "weir-file-";
const FILE_ID_DIGITS = 32;
const FILE_ID = new RegExp(`${FILE_ID_PREFIX}[0-9a-f]{${FILE_ID_DIGITS}}`, "g");

export const fileId = z.string().regex(new RegExp(`^${FILE_ID.source}$`), "Expected the id of a file.");

export const storedFile = z.object({
  id: fileId,
  name: z.string(),
  contentType: z.string(),
  size: z.int().nonnegative(),
});
export type StoredFile = z.infer<typeof storedFile>;

/** A workflow may change a file's `name` or `contentType`, or add fields, and it is still that file. */
export function asFile(value: unknown): StoredFile | undefined {
  const isLikely = isObject(value) && typeof value.id === "string" && value.id.startsWith(FILE_ID_PREFIX);
  return isLikely ? storedFile.safeParse(value).data : undefined;
}

export const fileIdsIn = (text: string): string[] => (text.includes(FILE_ID_PREFIX) && text.match(FILE_ID)) || [];

/** Whether a file's id has characters on both sides of this place in the text. */
export function cutsFileId(text: string, at: number): boolean {
  const reach = FILE_ID_PREFIX.length + FILE_ID_DIGITS - 1;
  return fileIdsIn(text.slice(Math.max(at - reach, 0), at + reach)).length > 0;
}
