import { expect, test } from "vitest";
import { checkScreen, PHONE, useConsole } from "../support/console.js";

const { weir, mock, visit } = useConsole();
const PAUSE = "do: [{pause: {wait: P1D}}]";
const numbered = (prefix, length) => Array.from({ length }, (_each, index) => `${prefix}${index + 101}`);
const listed = (page) => page.locator('td[data-label="Instance"] a').allTextContents();
const idsIn = async (scope, status) => (await scope.all(`/instances?status=${status}`)).map(({ id }) => id).sort();

async function startAll(scope, ids, name, body) {
  for (const id of ids) await scope.start({ id, ...body }, name);
}

async function withHeld(ids) {
  const scope = await weir.scope();
  await scope.publish(PAUSE);
  await startAll(scope, ids);
  for (const id of ids) await scope.command({ id }, "suspend");
  return scope;
}

async function openBulk({ page, click }, action) {
  await click("Act on all that match");
  await click(`${action} all…`, "menuitem");
  return page.getByRole("dialog");
}

test("a bulk cancel takes what its dialog counted, on every page, once, and nothing else", async () => {
  const scope = await weir.scope();
  for (const name of ["bad", "good"]) await scope.publish(PAUSE, { name });
  const bad = numbered("invoice-2031-contoso-north-000", 27);
  await startAll(scope, bad, "bad");
  await startAll(scope, ["invoice-good"], "good");
  await startAll(scope, ["order-bad"], "bad");
  const user = await visit(`${scope.id}/instances`);
  const { page, click } = user;
  await expect.poll(() => listed(page)).toEqual(["order-bad", "invoice-good", ...bad.slice(4).reverse()]);
  await page.setViewportSize({ width: 1360, height: 300 });
  await click("Next page", "link");
  await expect.poll(() => listed(page)).toEqual(bad.slice(0, 4).reverse());
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.setViewportSize({ width: 1360, height: 860 });

  await page.getByLabel("Workflow").pressSequentially("bad");
  await page.getByRole("button", { name: "Remove the filter Workflow: bad" }).waitFor();
  await page.getByLabel("Id starts with").fill("invoice- ");
  const dialog = await openBulk(user, "Cancel");
  await dialog.getByText("27 would work, 0 would fail").waitFor();
  expect(await dialog.textContent()).toMatch(/Workflow: bad\sId starts with: invoice-What.*27 instances.*be undone/);
  await checkScreen(page, "bulk-cancel");

  await startAll(scope, ["invoice-late"], "bad");
  await page.route("**/confirm?", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await click("Cancel 27 instances");
  await dialog.getByText("Weir cannot be reached").waitFor();
  await page.getByRole("button", { name: "Cancel 27 instances" }).dblclick();
  await page.getByText("27 done, 0 failed").waitFor();
  expect(await idsIn(scope, "cancelled")).toEqual(bad);
  expect((await scope.all("/operations")).filter(({ dryRun }) => !dryRun)).toHaveLength(1);
  await checkScreen(page, "instances-after-bulk");
});

test("a double click on a row's Resume, or a click as the list refreshes, resumes only that instance", async () => {
  const scope = await withHeld(["a", "b", "c", "d", "e"]);
  const { page } = await visit(`${scope.id}/instances?status=suspended`);
  const resume = (id) => page.getByRole("button", { name: `Resume ${id}` });
  const listIs = (ids) => expect.poll(() => listed(page)).toEqual(ids);
  await resume("e").hover();
  await page.mouse.down();
  await page.mouse.up();
  await page.getByText("e was resumed.").waitFor();
  // The second click comes when the list has been read again. Slow ones do not count as a double click.
  for (const clickCount of [2, 1]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  }
  await page.mouse.move(0, 0);
  await listIs(["d", "c", "b", "a"]);

  await resume("c").hover();
  await scope.command({ id: "d" }, "resume");
  await resume("d").waitFor({ state: "hidden" });
  await page.mouse.down();
  await page.mouse.up();
  await page.getByText("c was resumed.").waitFor();
  await page.mouse.move(0, 0);
  await listIs(["b", "a"]);
  expect(await idsIn(scope, "suspended")).toEqual(["a", "b"]);

  // A row's dialog stays open, with what was typed, although its row has left the list.
  await page.getByRole("button", { name: "Cancel b" }).click();
  await page.getByLabel("Reason").fill("A duplicate");
  await scope.command({ id: "b" }, "resume");
  await page.locator('[style*="line-through"]').first().waitFor();
  await page.getByRole("button", { name: "Cancel the instance" }).click();
  await listIs(["a"]);
  expect(await idsIn(scope, "cancelled")).toEqual(["b"]);
});

test("a tap that lands just after the rows have moved does nothing", async () => {
  const scope = await withHeld(["a", "b"]);
  const { page } = await visit(`${scope.id}/instances?status=suspended`, PHONE);
  const resume = page.getByRole("button", { name: "Resume b" });
  await resume.scrollIntoViewIfNeeded();
  await checkScreen(page, "instances-phone");
  // The page itself taps, in the moment of the change, so that a slow test cannot come too late.
  const tapped = resume.evaluate((button) => {
    const { x, y } = button.getBoundingClientRect();
    const table = button.closest("table");
    return new Promise((resolve) => {
      const tap = () => !button.isConnected && resolve(table.contains(document.elementFromPoint(x + 9, y + 9)));
      new MutationObserver(tap).observe(table, { childList: true, subtree: true });
    });
  });
  await scope.command({ id: "b" }, "resume");
  expect(await tapped).toBe(false);
  await page.getByRole("button", { name: "Resume a" }).tap();
  await page.getByText("No instance matches").waitFor();
});

test("Resume all leaves those held by hand unless asked, and the job's page leads to its failures", async () => {
  const scope = await withHeld(["held"]);
  await scope.limit({ scopeRequestsPerDay: 0 });
  await scope.publish(`do: [{send: {call: http, with: {method: get, endpoint: '${mock.url}'}}}]`, { name: "caller" });
  await scope.until(await scope.start({ id: "starved" }, "caller"), "suspended");
  const user = await visit(`${scope.id}/operations`);
  const { page, click } = user;
  await page.getByText("No bulk job has run").waitFor();
  await checkScreen(page, "jobs-empty");
  await click("Find instances to act on", "link");
  await openBulk(user, "Resume");
  await page.getByText("0 would work, 1 would fail").waitFor();
  await checkScreen(page, "bulk-resume");
  await click("Resume 1 instance");
  await click("Open the job", "link");
  await page.getByRole("table", { name: "Failures" }).getByRole("link", { name: "starved" }).waitFor();
  await checkScreen(page, "job");
  expect(await idsIn(scope, "suspended")).toEqual(["held", "starved"]);

  await click("See what matches now", "link");
  await openBulk(user, "Resume");
  await page.getByText("0 would work, 1 would fail").waitFor();
  await page.getByLabel("Also resume those that were suspended by hand").check();
  await click("Resume 2 instances");
  await page.getByText("1 done, 1 failed").waitFor();
  expect(await idsIn(scope, "suspended")).toEqual(["starved"]);
  await click("Bulk jobs", "link");
  await page.getByRole("link", { name: "Resume 2 instances" }).waitFor();
  await checkScreen(page, "jobs");

  await scope.limit({ scopeRequestsPerDay: 1 });
  await click("Dry run: Resume 1 instance", "link");
  await click("Carry it out");
  await click("Resume 1 instance");
  await page.getByText("1 done, 0 failed").waitFor();
});

test("a migration shows what would not fit, and fits once the renamed step is named", async () => {
  const scope = await weir.scope();
  await scope.publish(PAUSE);
  await scope.until(await scope.start({ id: "old" }), "waiting");
  await scope.publish("do: [{rest: {wait: P1D}}]", { version: "2.0.0" });
  const user = await visit(`${scope.id}/instances?workflow=test`);
  const { page, click } = user;
  await openBulk(user, "Migrate");
  await click("See which would fit");
  await page.getByText("0 would work, 1 would fail").waitFor();
  await click("Go back");
  await page.getByLabel("Renamed steps").fill("pause = rest\n");
  await checkScreen(page, "bulk-migrate");
  await click("See which would fit");
  await click("Migrate 1 instance to 2.0.0");
  await page.getByText("1 done, 0 failed").waitFor();
  expect((await scope.get({ id: "old" })).workflow.version).toBe("2.0.0");
});

test("a job that waits for CPU is stopped from its page", async () => {
  const scope = await weir.scope();
  await scope.publish(PAUSE);
  await startAll(scope, numbered("i", 21));
  await expect.poll(() => idsIn(scope, "waiting")).toHaveLength(21);
  await scope.publish(PAUSE, { version: "2.0.0" });
  const { cpu } = await scope.usage();
  // The first twenty moves take several times this much, also on a fast machine, so the last one has to wait.
  await scope.limit({ scopeCpuMsPerMinute: cpu.usedMs + 30 });
  const order = { action: "migrate", filter: {}, version: "2.0.0", context: "{sum: ([range(60000)] | add)}" };
  const { id } = await scope.ok("POST", "/operations", order);
  const { page, click } = await visit(`${scope.id}/operations/${id}`);
  await click("Stop");
  await click("Stop the job");
  await page.getByText(/\d+ left alone/).waitFor();
  expect(await scope.ok("GET", `/operations/${id}`)).toMatchObject({ cancelled: { by: "operator" } });
});

test("a reader searches by every filter, with stray spaces, and is offered no command", async () => {
  const scope = await weir.scope();
  const { page, click, go } = await visit(`${scope.id}/instances`, { key: await scope.key("reader") });
  await page.getByText("Nothing has run yet").waitFor();
  await checkScreen(page, "instances-empty");
  await scope.publish(PAUSE, { name: "leaf" });
  await scope.publish([{ down: { run: { workflow: { namespace: "tests", name: "leaf" } } } }]);
  await scope.start({ id: "top", subject: "Order 17", labels: { region: "north", size: "large" } });
  await scope.start({ id: "small", labels: { region: "north" } }, "leaf");
  const failed = await scope.run("do: [{add: {set: '${ 1 + \"a\" }'}}]");
  await expect.poll(() => scope.all("/instances?parent=top&status=waiting")).toHaveLength(1);
  const [child] = await scope.all("/instances?parent=top");
  await scope.command(child, "suspend");
  const listIs = (...ids) => expect.poll(() => listed(page)).toEqual(ids);
  async function filter(label, text) {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  }

  await go(`${scope.id}/instances?workflow=test%20&version=1.0.0+&status=%20waiting`);
  await listIs("top");
  await click("Clear all");
  await click("More filters");
  await filter("Label", "region: north ");
  await listIs("small", "top");
  await filter("Label", "size:large");
  await listIs("top");
  await click("Remove the filter Label: size:large");
  await listIs("small", "top");
  await filter("Subject", "Order 17 ");
  await listIs("top");
  await checkScreen(page, "instances-filtered");
  await click("Clear all");
  await filter("Parent", "top ");
  await listIs(child.id);
  await page.getByLabel("Reason for suspension", { exact: true }).selectOption("step-cpu");
  await listIs();
  await click("Clear all");
  await page.getByLabel("Error", { exact: true }).selectOption("An expression failed");
  await listIs(failed.id);
  expect(await page.getByRole("button", { name: /^(Retry|Act on)/ }).count()).toBe(0);
  await filter("Started up to (UTC)", "2020-01-01");
  await page.getByText("No instance matches").waitFor();
  await filter("Id starts with", "a b");
  await page.getByText('The filter "Id starts with" cannot be used').waitFor();
});
