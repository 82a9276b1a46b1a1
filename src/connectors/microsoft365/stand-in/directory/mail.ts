import { z } from "zod";
import type { AreaParts } from "../area.ts";
import { ErrorAnswer } from "../errors.ts";
import { checkedBody, importance, itemBody, mailboxIn, recipient } from "./mailboxes.ts";
import { userRoutes } from "./users.ts";

const addresses = z.array(recipient.transform(({ emailAddress }) => emailAddress.address)).default([]);

const attachment = z.strictObject({
  "@odata.type": z.literal("#microsoft.graph.fileAttachment"),
  name: z.string(),
  contentType: z.string().optional(),
  contentBytes: z.base64(),
  contentId: z.string().optional(),
  isInline: z.boolean().optional(),
});

const sending = z.strictObject({
  message: z.strictObject({
    ...{ toRecipients: addresses, ccRecipients: addresses, bccRecipients: addresses, replyTo: addresses },
    ...{ subject: z.string().default(""), body: itemBody.optional(), importance },
    attachments: z.array(attachment).default([]),
  }),
  saveToSentItems: z.boolean().optional(),
});

function plainMail(from: string, message: z.output<typeof sending>["message"]) {
  const { toRecipients: to, ccRecipients: cc, bccRecipients: bcc, body, attachments, ...same } = message;
  return {
    ...{ from, to, cc, bcc, ...same },
    ...(body?.contentType === "html" ? { html: body.content } : { text: body?.content ?? "" }),
    attachments: attachments.map(({ name, contentType, contentBytes, contentId, isInline }) => ({
      ...{ name, contentType },
      ...(isInline && { contentId }),
      content: Buffer.from(contentBytes, "base64"),
    })),
  };
}

export function mail({ tenant, graph }: Pick<AreaParts, "tenant" | "graph">) {
  const sent: ReturnType<typeof plainMail>[] = [];

  graph.on("POST", userRoutes("/sendMail"), async (c) => {
    const { email } = mailboxIn(tenant, c, "Mail.Send");
    const plain = plainMail(email, (await checkedBody(c, sending)).message);
    if (plain.to.length + plain.cc.length + plain.bcc.length === 0)
      throw new ErrorAnswer(400, "ErrorInvalidRecipients", "At least one recipient is not valid.");
    sent.push(plain);
    return c.body(null, 202);
  });

  /** `sentMail` gives every mail so far, oldest first, under the names that `sendMail` takes. */
  return { sentMail: () => [...sent] };
}
