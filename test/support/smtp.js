import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

const addressesIn = (header) => header?.value.map(({ address }) => address) ?? [];

/**
 * A real mail server on loopback. While `isDown`, it turns every message away for now; `nobody@…` it refuses for good.
 * `answer(mail)` can hold a message up, or give a reply such as `554 5.2.0 …` to refuse it. `options` go to smtp-server.
 */
export async function startSmtp(options = {}) {
  const smtp = { mails: [], isDown: false, turnedAway: 0, answer: () => undefined };
  const refusal = (responseCode, text = "No") => Object.assign(new Error(text), { responseCode });
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onMailFrom: (_from, _session, done) => done(smtp.isDown && ++smtp.turnedAway ? refusal(451) : undefined),
    onRcptTo: ({ address }, _session, done) =>
      done(
        address.startsWith("nobody@")
          ? refusal(550)
          : address.startsWith("grey@") && !smtp.isGreyKnown
            ? refusal(451)
            : undefined,
      ),
    async onData(stream, { envelope, secure, user }, done) {
      const {
        subject,
        text,
        html = false,
        headers,
        from,
        cc,
        replyTo,
        attachments,
      } = await simpleParser(stream, {
        keepCidLinks: true,
      });
      const mail = {
        to: envelope.rcptTo.map(({ address }) => address),
        subject,
        text,
        html,
        headers,
        from: from.value[0],
        cc: addressesIn(cc),
        replyTo: addressesIn(replyTo),
        attachments,
        link: /http\S+/.exec(text)?.[0],
        session: { secure, user },
      };
      const reply = await smtp.answer(mail);
      if (reply) return done(refusal(Number(reply.slice(0, 3)), reply.slice(4)));
      smtp.mails.push(mail);
      done();
    },
    ...options,
  });
  server.on("error", (error) => smtp.mails.push({ to: [], error }));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return Object.assign(smtp, {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    to: (address) => smtp.mails.filter(({ to }) => to.includes(address)),
    close: () => new Promise((resolve) => server.close(resolve)),
  });
}
