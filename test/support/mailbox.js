import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeEach, expect } from "vitest";
import { useService } from "./service.js";
import { startSmtp } from "./smtp.js";

export const addresses = (...names) => names.map((name) => `${name}@example.com`);

/** A service with a mail server, whose mailbox is emptied before each test. */
export async function useMailbox() {
  const smtp = await startSmtp();
  afterAll(smtp.close);
  beforeEach(() => void Object.assign(smtp, { mails: [], isDown: false }));
  const service = useService(() => ({ WEIR_SMTP_URL: smtp.url, WEIR_OUTBOUND_ALLOW: "127.0.0.1" }));
  const seen = () => smtp.mails.map(({ to, subject }) => `${to[0].split("@")[0]} ${subject}`).sort();
  return {
    ...service,
    smtp,
    /** Waits for exactly these, each a name and a subject, and a little longer for any more. Takes them from the box. */
    async expectMails(...expected) {
      await expect.poll(seen).toEqual(expected.toSorted());
      await sleep(400);
      expect(seen()).toEqual(expected.toSorted());
      return smtp.mails.splice(0);
    },
  };
}
