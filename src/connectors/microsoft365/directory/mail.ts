import { z } from "zod";
import type { JsonObject } from "../../../base/json.ts";
import { fault } from "../../../engine/fault.ts";
import { operation } from "../../../features/connections/connector.ts";
import { type StoredFile, storedFile } from "../../../language/file.ts";
import { MIB } from "../../../language/sizes.ts";
import type { Office } from "../graph.ts";
import { jsonWithFiles } from "./json-with-files.ts";
import { addresses, content, graphContent, hasOneBody, MAX_RECIPIENTS, ONE_BODY, recipients } from "./messages.ts";
import { graphPermission } from "./permissions.ts";
import { belowUser, person } from "./users.ts";

/** Graph's limit for the body of one request. */
const MAX_REQUEST_BYTES = 4 * MIB;
const MAX_ATTACHMENTS = 250;

const file = z.object(storedFile.shape, "Expected a file.");

const mail = z
  .strictObject({
    from: person.describe("The mailbox that sends it: its address, sign-in name or id"),
    to: addresses.describe("One address, or a list of them"),
    cc: addresses.describe("Who gets a copy"),
    bcc: addresses.describe("Who gets a copy that the others do not see"),
    replyTo: addresses.describe("Where answers go"),
    ...content,
    attachments: z
      .union([file, z.array(file).max(MAX_ATTACHMENTS)])
      .optional()
      .describe("A file or a list of files, of less than 3 MiB together"),
    saveToSentItems: z.boolean().default(true).describe("Keep a copy in the mailbox"),
  })
  .refine(hasOneBody, ONE_BODY);

/** `content` is a stored file, or bytes in base64. */
export const fileAttachment = (
  { name, contentType }: Pick<StoredFile, "name" | "contentType">,
  content: StoredFile | string,
) => ({
  "@odata.type": "#microsoft.graph.fileAttachment",
  ...{ name, contentType, contentBytes: content },
});

export function postMessage(office: Office, from: string, body: JsonObject): void {
  const { parts, bytes } = jsonWithFiles(body);
  if (bytes > MAX_REQUEST_BYTES) {
    const detail = `Encoded, the mail has ${bytes} bytes, and Graph takes ${MAX_REQUEST_BYTES}. That leaves just under 3 MiB for attachments. Send a link to a larger file.`;
    throw fault("validation", detail, 413);
  }
  belowUser(office, from, `${graphPermission("Mail.Send")} for this mailbox`, {
    ...{ method: "POST", path: "/sendMail", headers: { "content-type": "application/json" } },
    ...(parts.length > 1 ? { parts } : { body }),
  });
}

export const sendMail = operation("Sends a mail from a mailbox", mail, (office: Office, given) => {
  const { from, to = [], cc = [], bcc = [], replyTo, attachments = [], saveToSentItems } = given;
  const count = to.length + cc.length + bcc.length;
  if (count === 0 || count > MAX_RECIPIENTS)
    throw fault("validation", `A mail needs 1 to ${MAX_RECIPIENTS} recipients, and this one has ${count}.`);
  const message = {
    ...graphContent(given),
    ...{ toRecipients: recipients(to), ccRecipients: recipients(cc), bccRecipients: recipients(bcc) },
    replyTo: recipients(replyTo),
    attachments: [attachments].flat().map((each) => fileAttachment(each, each)),
  };
  postMessage(office, from, { message, saveToSentItems });
  return null;
});
