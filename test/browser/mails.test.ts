import axe from "axe-core";
import { expect, test } from "vitest";
import { ask } from "../support/approvals.js";
import { useBrowser } from "../support/browser.js";
import { useMailbox } from "../support/mailbox.js";

const { weir, smtp, expectMails } = await useMailbox();
const open = useBrowser();
const PHONE = { viewport: { width: 360, height: 700 } };

async function shown(html) {
  const page = await open("about:blank", PHONE);
  await page.setContent(html);
  return page;
}

/** A mail has no landmarks, since it stands within the mail program's own. */
async function flawsOf(page) {
  await page.evaluate(axe.source);
  const rules = { region: { enabled: false }, "landmark-one-main": { enabled: false } };
  const { violations } = await page.evaluate((rules) => window.axe.run({ rules }), rules);
  const isTooWide = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  return [...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), ...(isTooWide ? ["too wide"] : [])];
}

test("a mail fits a phone whatever it holds, and its button opens the page with the outcome chosen", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/branding", { name: "Acme", color: "#ffd400" });
  const long = "W".repeat(90);
  const approval = await ask(scope, {
    assignees: "ann@example.com",
    details: `# Lines\n\n| Item | Price |\n|---|--:|\n| ${long} | 5 |\n\n    ${long}`,
    fields: { [long]: long },
    outcomes: ["approve", { name: "back", label: "Send back for changes" }, long],
  });
  const page = await shown((await expectMails("ann Approval needed: Pay?"))[0].html);
  expect(await flawsOf(page)).toEqual([]);
  await page.getByRole("link", { name: "Send back for changes" }).click();
  await page.getByRole("button", { name: "Send back for changes" }).click();
  await expect.poll(async () => (await approval.get()).outcome).toBe("back");
});

test.each(["taskAsked", "decided", "result", "alert"])("the mail %s has no barrier on a phone", async (kind) => {
  const { html } = await (await weir.scope()).ok("GET", `/branding/preview?kind=${kind}`);
  expect(await flawsOf(await shown(html))).toEqual([]);
});

test("the link in an alert opens its instance in the console", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/alerts", { emails: ["ops@example.com"] });
  await scope.run("do: [{fail: {raise: {error: {type: oops, status: 500, title: Out of desks}}}}]");
  await expect.poll(() => smtp.mails.length).toBe(1);
  const page = await open(`${weir.url}/#key=${weir.key}`);
  await page.getByRole("heading").first().waitFor();
  await page.goto(smtp.mails[0].link);
  await expect.poll(() => page.locator("main").innerText()).toContain("Out of desks");
});
