import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ask } from "../support/approvals.js";
import { weirCommand } from "../support/cli.js";
import { MIB, noise, upload } from "../support/files.js";
import { connectOffice } from "../support/office.js";
import { useService } from "../support/service.js";
import { skippingAhead } from "../support/workers.js";

const { weir } = useService(() => ({ WEIR_OUTBOUND_ALLOW: "127.0.0.1" }));

const FROM = "workflows@contoso.com";
const email = (more) => ({ call: "email", with: { to: "a@example.com", subject: "S", text: "T", ...more } });

async function setUp(roles = ["Mail.Send"]) {
  const connected = await connectOffice(weir, { graph: roles });
  const { office, scope } = connected;
  office.addUser({ email: FROM });
  await scope.ok("PUT", "/mail", { connection: "office", from: FROM });
  return {
    ...connected,
    send: (more, input) => scope.run(`do: ${JSON.stringify([{ tell: email(more) }])}`, input),
    subjects: () => office.sentMail().map(({ subject }) => subject),
  };
}

test("a scope's mail leaves from its mailbox, and counts as mail and not as requests", async () => {
  const { office, scope, send } = await setUp();
  const bytes = noise(2.5 * MIB);
  const file = await upload(scope, "a.pdf", bytes);
  const copies = { cc: ["c@example.com"], bcc: ["b@example.com"], replyTo: ["r@example.com"] };
  await send(
    { ...copies, subject: "A\r\nB", html: '${ "<p>\\(.name)</p>" }', attachments: "${ .file }" },
    { name: "<i>", file },
  );
  await expect.poll(() => office.sentMail().length).toBe(1);
  const [{ attachments, ...mail }] = office.sentMail();
  expect(mail).toMatchObject({
    from: FROM,
    to: ["a@example.com"],
    ...copies,
    subject: "A B",
    html: "<p>&lt;i&gt;</p>",
  });
  expect([attachments[0].name, attachments[0].content.equals(bytes)]).toEqual(["a.pdf", true]);
  const { error } = await send({ attachments: "${ . }" }, [file, await upload(scope, "b.txt", "b")]);
  expect(error).toMatchObject({ status: 413, detail: expect.stringContaining("2.5 MiB") });
  expect(await scope.usage()).toMatchObject({ emails: { used: 3 }, requests: { used: 0 } });
});

test("approvals and alerts use the mailbox, and without it the scope cannot mail", async () => {
  const { office, scope, send } = await setUp();
  const alerts = { on: ["faulted"], emails: ["admin@example.com"] };
  await scope.ok("PUT", "/alerts", alerts);
  const logo = Buffer.from("GIF89a\x01\0\x01\0\0\0\0;", "latin1");
  await scope.ok("PUT", "/branding", { logo: logo.toString("base64") });
  await ask(scope, { assignees: ["lead@example.com"] });
  await scope.run("do: [{fail: {set: '${ error }'}}]");
  const recipients = () =>
    office
      .sentMail()
      .flatMap(({ to }) => to)
      .sort();
  await skippingAhead(weir, "PT1M", recipients).toEqual(["admin@example.com", "lead@example.com"]);
  const [{ html, attachments }] = office.sentMail();
  expect([attachments[0].content, html]).toEqual([logo, expect.stringContaining(`cid:${attachments[0].contentId}`)]);

  await scope.ok("DELETE", "/mail");
  expect(await scope.ok("GET", "/mail")).toEqual({ via: "none", connection: null, from: null });
  expect((await send()).error.detail).toContain("weir mail set");
  expect((await scope.call("PUT", "/alerts", alerts)).status).toBe(409);
  expect((await scope.call("POST", "/mail/test", { to: FROM })).status).toBe(409);
  expect((await scope.call("PUT", "/mail", { connection: "other", from: FROM })).body.detail).toContain(
    'no connection "other"',
  );
});

test("mail waits for Retry-After and through a failure, and a mail that Graph refuses is recorded", async () => {
  const { office, scope, send, subjects } = await setUp();
  office.failNext({ path: "/sendMail", status: 429, retryAfterSeconds: 600 });
  await send({ subject: "first" });
  await expect.poll(async () => (await scope.ok("GET", "/connections/office")).pausedUntil).not.toBeNull();
  await send({ subject: "second" });
  await weir.advance("PT8M");
  await sleep(1500);
  expect(subjects()).toEqual([]);
  office.failNext({ path: "/sendMail", status: 503 });
  await skippingAhead(weir, "PT1M", () => subjects().sort()).toEqual(["first", "second"]);

  office.failNext({ path: "/sendMail", status: 400, code: "ErrorInvalidRecipients" });
  const instance = await send();
  await expect
    .poll(async () => (await scope.history(instance)).at(-1))
    .toMatchObject({ type: "email.failed", to: ["a@example.com"] });
});

test("a mailbox sends 30 mails a minute", async () => {
  const { scope, subjects } = await setUp();
  await scope.run(
    `do: ${JSON.stringify([{ all: { fork: { branches: Array.from({ length: 32 }, (_, index) => ({ [`b${index}`]: email() })) } } }])}`,
  );
  await expect.poll(() => subjects().length).toBe(30);
  await sleep(1500);
  expect(subjects()).toHaveLength(30);
  await skippingAhead(weir, "PT20S", () => subjects().length).toBe(32);
});

test("`weir mail` sets the mailbox, and its test names a missing permission", async () => {
  const { office, clientId, scope, subjects } = await setUp([]);
  const env = { WEIR_URL: weir.url, WEIR_KEY: await scope.key("admin"), WEIR_SCOPE: scope.id };
  const mail = (...args) => weirCommand(["mail", ...args], { env });
  expect((await mail("reset")).out).toContain("cannot send mail");
  await mail("set", "--connection", "office", "--from", FROM);
  expect((await mail("show")).out).toContain(FROM);
  expect(await mail("test", "a@example.com")).toMatchObject({ code: 1, out: expect.stringContaining("Mail.Send") });
  office.changeApp(clientId, { roles: { graph: ["Mail.Send"] } });
  expect([(await mail("test", "a@example.com")).code, subjects()]).toEqual([0, ["A test mail from Weir"]]);
});

test("Graph's sendMail escapes data in `safeHtml`, and still not in `html`", async () => {
  const { office, run } = await setUp();
  const sending = (name) => ({
    call: "graph",
    with: {
      connection: "office",
      operation: "sendMail",
      from: FROM,
      to: FROM,
      subject: "S",
      [name]: '${ "<p>\\($workflow.input)</p>" }',
    },
  });
  await run({ safe: sending("safeHtml"), raw: sending("html") }, "<i>");
  expect(office.sentMail().map(({ html }) => html)).toEqual(["<p>&lt;i&gt;</p>", "<p><i></p>"]);
});
