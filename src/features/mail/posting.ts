// Turns one parcel of the outbox into a mail, and hands it over.

import { Refusal } from "../../base/refusal.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { type Letter, type Posted, recipientsOf } from "../../outbound/mail.ts";
import { Outage } from "../../storage/store.ts";
import type { Composer } from "../composer.ts";
import type { FileStore } from "../files/file-store.ts";
import { openAttachments } from "./attachments.ts";
import type { MailParcel } from "./outbox.ts";
import type { Way } from "./ways.ts";

export interface PostingNeeds {
  features: readonly { composers?: readonly Composer[] }[];
  fileStore: FileStore;
}

export interface Delivery {
  scope: Scope;
  way: Way;
  isLate: boolean;
}

export const composerOf = ({ features }: Pick<PostingNeeds, "features">, topic: string) =>
  features.flatMap(({ composers = [] }) => composers).find((composer) => composer.topic === topic);

async function letterOf(needs: PostingNeeds, { scope, isLate }: Delivery, parcel: MailParcel) {
  if (parcel.kind === "letter") return parcel;
  const composer = composerOf(needs, parcel.topic);
  if (composer === undefined) throw new Error(`This worker cannot write mail about "${parcel.topic}".`);
  const written = await composer.compose(scope, parcel.about, { isLate });
  return written && { ...written, id: parcel.id };
}

async function send({ fileStore }: PostingNeeds, { scope, way }: Delivery, letter: Letter, envelope: string[]) {
  try {
    return await way.send({
      ...letter,
      envelope,
      attachments: await openAttachments(fileStore, scope.id, letter.attachments),
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [{ isFinal: true, detail: "An attachment is no longer stored." }] as Posted;
  }
}

/** Gives undefined if the mail was dropped. Never throws, since the mails that left beside this one would go again. */
export async function postMail(
  needs: PostingNeeds,
  delivery: Delivery,
  parcel: MailParcel,
): Promise<Posted | undefined> {
  try {
    const letter = await letterOf(needs, delivery, parcel);
    if (letter === undefined) return undefined;
    // A mail that is written anew may be for someone else by now, and must not take their link to the earlier address.
    const waiting = recipientsOf(letter).filter((address) => parcel.envelope?.includes(address));
    const envelope = waiting.length > 0 ? waiting : recipientsOf(letter);
    const posted = await send(needs, delivery, letter, envelope);
    return posted.map((problem) => ({ ...problem, to: problem.to ?? envelope }));
  } catch (error) {
    return [{ isFinal: false, detail: error instanceof Outage ? error.message : String(error) }];
  }
}
