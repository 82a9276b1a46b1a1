// Shows a test the bodies that a workflow sent.
import { buffer } from "node:stream/consumers";
import { isObject, type Json, objectIn, own } from "../../base/json.ts";
import type { OutboundRequest } from "../../engine/exchange.ts";
import { fieldsOf, MULTIPART, mediaType } from "../../language/body.ts";
import { asFile } from "../../language/file.ts";
import { parseJsonText, TextError } from "../../language/text.ts";
import type { Upload } from "../../outbound/http.ts";

export async function bytesOf({ body }: OutboundRequest, upload: Upload | undefined): Promise<Buffer | undefined> {
  if (upload) return buffer(upload.chunks);
  return body === undefined ? undefined : Buffer.from(body, "base64");
}

function jsonOrText(text: string): Json {
  try {
    return text && parseJsonText(text);
  } catch (error) {
    if (!(error instanceof TextError)) throw error;
    return text;
  }
}

/** A form that Weir made is shown as its fields, and a file in it as its name, content type and size. */
export async function shownBody(contentType: string | undefined, bytes: Buffer): Promise<Json> {
  const type = mediaType(contentType);
  if (type?.essence !== MULTIPART || !type.params.get("boundary")?.startsWith("weir-"))
    return jsonOrText(bytes.toString());
  const form = await new Response(bytes, { headers: { "content-type": type.toString() } }).formData();
  return fieldsOf(
    [...form].map(([name, part]) => [
      name,
      typeof part === "string" ? part : { name: part.name, contentType: part.type, size: part.size },
    ]),
  );
}

/** A file's id is new in every run, so a test leaves it out, and compares only the fields that it names. */
export function withFilesNarrowed(actual: unknown, expected: unknown): unknown {
  if (Array.isArray(actual))
    return actual.map((item, index) => withFilesNarrowed(item, Array.isArray(expected) ? expected[index] : undefined));
  if (!isObject(actual)) return actual;
  const wanted = objectIn(expected);
  const entries = Object.entries(actual).filter(
    ([name]) => !asFile(actual) || (Object.keys(wanted).length > 0 ? Object.hasOwn(wanted, name) : name !== "id"),
  );
  return Object.fromEntries(entries.map(([name, part]) => [name, withFilesNarrowed(part, own(wanted, name))]));
}
