import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

const addressesIn = (header) => header?.value.map(({ address }) => address) ?? [];

/** A real mail server on loopback. While `isDown`, it turns every message away for now; `nobody@…` it refuses for good. */
export async function startSmtp() {
  const smtp = { mails: [], isDown: false, turnedAway: 0 };
  const refusal = (responseCode) => Object.assign(new Error("No"), { responseCode });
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
    async onData(stream, { envelope }, done) {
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
      smtp.mails.push({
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
      });
      done();
    },
  });
  server.on("error", (error) => smtp.mails.push({ to: [], error }));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return Object.assign(smtp, {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    to: (address) => smtp.mails.filter(({ to }) => to.includes(address)),
    close: () => new Promise((resolve) => server.close(resolve)),
  });
}
