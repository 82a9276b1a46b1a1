// Turns one parcel of the outbox into a mail, and hands it to the mail server.

import type { Scope } from "../../kernel/instance/scope.ts";
import { type Letter, type Mailer, type Posted, recipientsOf } from "../../outbound/mail.ts";
import type { Composer } from "./composer.ts";
import type { MailParcel } from "./outbox.ts";

export interface PostingNeeds {
  features: readonly { composers?: readonly Composer[] }[];
  mailer?: Mailer;
}

export const composerOf = ({ features }: Pick<PostingNeeds, "features">, topic: string) =>
  features.flatMap(({ composers = [] }) => composers).find((composer) => composer.topic === topic);

async function letterOf(
  needs: PostingNeeds,
  scope: Scope,
  parcel: MailParcel,
  delivery: { isLate: boolean },
): Promise<Letter | undefined> {
  if (parcel.kind === "letter") return parcel;
  const composer = composerOf(needs, parcel.topic);
  if (composer === undefined) throw new Error(`This worker cannot write mail about "${parcel.topic}".`);
  const written = await composer.compose(scope, parcel.about, delivery);
  return written && { ...written, id: parcel.id };
}

/** Never throws, since the mails that left beside this one would then go again. */
export async function postMail(
  needs: PostingNeeds,
  scope: Scope,
  parcel: MailParcel,
  delivery: { isLate: boolean },
): Promise<Posted> {
  try {
    const letter = await letterOf(needs, scope, parcel, delivery);
    if (letter === undefined) return [];
    const envelope = parcel.envelope ?? recipientsOf(letter);
    const posted = (await needs.mailer?.send({ ...letter, envelope })) ?? [
      { isFinal: false, detail: "This worker has no WEIR_SMTP_URL." },
    ];
    return posted.map((problem) => ({ ...problem, to: problem.to ?? envelope }));
  } catch (error) {
    return [{ isFinal: false, detail: String(error) }];
  }
}
