import { expect, test } from "vitest";
import { ask } from "../support/approvals.js";
import { useBrowser } from "../support/browser.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const open = useBrowser();

test("an assignee signs in to its inbox, answers there, and has no other page", async () => {
  const scope = await weir.scope();
  const own = await ask(scope, { title: "A new desk", assignees: "a@example.com" });
  await ask(scope, { title: "A pay rise", assignees: "b@example.com" });
  const page = await open(weir.url);
  const refused = [];
  page.on("response", (response) => response.status() >= 400 && refused.push(response.url()));
  await page.getByLabel("Key or token").fill(await scope.key("assignee", "a@example.com"));
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("heading", { name: "A new desk" }).waitFor();
  expect(await page.getByRole("navigation", { name: "Scope" }).getByRole("link").count()).toBe(0);

  await page.goto(`${weir.url}/#/${scope.id}/instances?all=1`);
  await page.getByRole("heading", { name: "A new desk" }).waitFor();
  expect(await page.getByRole("main").textContent()).not.toContain("A pay rise");
  await page.getByRole("button", { name: /^approve$/i }).click();
  await expect.poll(async () => (await own.get()).outcome, { timeout: 20_000 }).toBe("approve");
  expect(refused).toEqual([]);
});
