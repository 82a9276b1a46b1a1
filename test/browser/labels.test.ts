import { expect, test } from "vitest";
import { useBrowser } from "../support/browser.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const open = useBrowser();

test("an instance's page leads to its suspended child, back to the parent, and to all with its label", async () => {
  const scope = await weir.scope();
  await scope.publish([{ hold: { wait: "P1D" } }], { name: "leaf" });
  await scope.publish([{ down: { run: { workflow: { namespace: "tests", name: "leaf" } } } }]);
  await scope.start({ id: "top", labels: { note: "<b>a&b</b>" } });
  await expect.poll(() => scope.all("/instances?parent=top&status=waiting")).toHaveLength(1);
  const [child] = await scope.all("/instances?parent=top");
  await scope.command(child, "suspend");

  const page = await open(/Console: (\S+)/.exec(weir.printed.out)[1]);
  const follow = (name) => page.getByRole("link", { name, exact: true }).last().click();
  await page.getByRole("heading", { name: "Scopes by pressure" }).waitFor();
  await page.goto(`${weir.url}/#/${scope.id}/instances/top`);
  await page.getByText("Suspended by hand").waitFor();
  await follow(child.id);
  await page.getByText("It is a child of").waitFor();
  await follow("top");
  await follow("note:<b>a&b</b>");
  const listed = () => page.locator('td[data-label="Instance"]').allTextContents();
  await expect.poll(listed).toEqual(["top"]);

  await page.getByLabel("Label").fill("");
  await page.getByLabel("Parent").fill("top");
  await page.getByLabel("Reason for suspension").selectOption("manual");
  await page.getByRole("button", { name: "Filter" }).click();
  await expect.poll(listed).toEqual([`${child.id.slice(0, 8)}…`]);
});
