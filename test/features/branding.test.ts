import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ask } from "../support/approvals.js";
import { folderWith, weirCommand } from "../support/cli.js";
import { blocksIn } from "../support/docs.js";
import { addresses, useMailbox } from "../support/mailbox.js";

const { weir, expectMails } = await useMailbox();
const [ann, ray] = addresses("ann", "ray");
const GIF = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
const [EXAMPLE] = blocksIn("docs/branding.md", "yaml");

test("an invitation shows the request, and each button opens the page without answering", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/calendar", { timeZone: "Asia/Tokyo" });
  const approval = await ask(scope, {
    assignees: ann,
    requester: ray,
    description: "See https://example.com/first",
    details: "For **desks** <script>",
    fields: { Amount: 19.99, "<i>Urgent</i>": true },
    link: { url: "https://example.com/7?a=1&b=2", label: "Invoice 7" },
    outcomes: ["approve", { name: "send back", label: "Ask for <changes>" }],
    due: "2099-01-02T03:00:00Z",
  });
  const [{ text, html, link, from, attachments }] = await expectMails("ann Approval needed: Pay?");
  expect([link, from.name, attachments]).toEqual([await approval.linkOf(ann), scope.id, []]);
  for (const line of [
    `Your answer is needed.\n\n${link}\n\nPay?`,
    `Requested by: ${ray}\nDue: 2099-01-02 12:00 Asia/Tokyo\nAmount: 19.99\n<i>Urgent</i>: Yes`,
    "Invoice 7: https://example.com/7?a=1&b=2",
    `Approve: ${link}?outcome=approve\nAsk for <changes>: ${link}?outcome=send+back`,
  ])
    expect(text).toContain(line);
  for (const part of ["<strong>desks</strong> &lt;script&gt;", `href="${link}?outcome=send+back"`, "&lt;i&gt;Urgent"])
    expect(html).toContain(part);
  expect(html).not.toMatch(/<(script|i|changes|img)\b/);
  expect([(await fetch(`${link}?outcome=approve`)).status, (await approval.get()).status]).toEqual([200, "open"]);
});

test("the manual's example gives a mail in the scope's look and language", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/branding", { ...parse(EXAMPLE), logo: GIF.toString("base64") });
  await ask(scope, { title: "Möbel & <Co>", assignees: ann, requester: ray, due: "2099-03-02T03:00:00Z" });
  const [{ text, html, from, attachments }] = await expectMails("ann Bitte freigeben: Möbel & <Co>");
  expect(from.name).toBe("Acme Einkauf");
  expect(text).toMatch(
    /^ray@example.com bittet um Ihre Freigabe\.\n.*Fällig: Mo\., 2\. März 2099, 03:00 UTC.*Freigeben: /s,
  );
  expect(attachments).toMatchObject([{ contentType: "image/gif", content: GIF, related: true }]);
  for (const part of ['lang="de"', `src="cid:${attachments[0].cid}"`, 'bgcolor="#0b6e4f"', "Möbel &amp; &lt;Co&gt;"])
    expect(html).toContain(part);
});

test("wording and values stay text, and no URL comes before the personal link", async () => {
  const scope = await weir.scope();
  const asked = { subject: "{{{title}}}", message: "<b>{{&title}}</b> by https://example.com/rules" };
  await scope.ok("PUT", "/branding", { name: 'A "B" <x@example.com>', mails: { asked } });
  const approval = await ask(scope, { title: "<u>{{name}}\r\nBcc: x@example.com", assignees: ann });
  const [{ to, from, html, link }] = await expectMails("ann <u>{{name}} Bcc: x@example.com");
  expect([to, from.name, link]).toEqual([[ann], 'A "B" <x@example.com>', await approval.linkOf(ann)]);
  expect(html).not.toMatch(/<(b|u|x)\b/);
});

test.each([
  [{ mails: { asked: { subject: "{{titel}}" } } }, "no placeholder {{titel}}. It has {{name}}, {{title}}"],
  [{ mails: { asked: { message: "{{#due}}{{outcome}}{{/due}}" } } }, "no placeholder {{outcome}}"],
  [{ mails: { asked: { message: "{{>title}}" } } }, "no placeholder {{>title}}"],
  [{ mails: { asked: { message: "{{title" } } }, "Unclosed tag"],
  [{ mails: { invited: {} } }, "mails/invited: This field is unknown"],
  [{ logo: btoa("<svg/>") }, "Expected a PNG, JPEG or GIF"],
  [{ logo: "https://example.com/logo.png" }, "does not fetch"],
  [{ logo: Buffer.concat([GIF, Buffer.alloc(65_536)]).toString("base64") }, "64 KiB"],
  [{ color: "red;x:y" }, "Expected a colour"],
  [{ language: "de_DE" }, "language tag"],
  [{ name: "A\nB" }, "one line"],
])("mistake %# is refused, and what was set stays", async (given, cause) => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/branding", { name: "Acme", color: "#0AF" });
  const { status, body } = await scope.call("PUT", "/branding", given);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  expect(await scope.ok("GET", "/branding")).toEqual({ name: "Acme", color: "#00aaff" });
});

test("`weir branding` sets, keeps, previews and deletes", async () => {
  const scope = await weir.scope();
  const cwd = folderWith({ "wording.yaml": EXAMPLE, "logo.gif": GIF });
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const run = (line) => weirCommand(["branding", ...line.split(" ")], { cwd, env });
  await run("set --logo logo.gif");
  expect((await run("set wording.yaml --name Acme")).out).toMatch(/^name: Acme\n.*logo: image\/gif/s);
  expect((await run("preview --html mail.html")).out).toContain("Subject: Bitte freigeben: Pay invoice 1042?");
  expect(readFileSync(join(cwd, "mail.html"), "utf8")).toContain(`"data:image/gif;base64,${GIF.toString("base64")}"`);
  await run("delete");
  expect(await scope.ok("GET", "/branding")).toEqual({ name: scope.id });
});
