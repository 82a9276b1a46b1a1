// The guide's steps that need more than docs.test.ts gives: the stand-in for Microsoft 365, and people who act in it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { execute, folderWith } from "../support/cli.js";
import { readPage } from "../support/docs.js";
import { startMicrosoft365 } from "../support/microsoft365.js";
import { useService } from "../support/service.js";
import { fits, runSteps, stepsOf } from "./shell.js";

// An address that the stand-in cannot notify, so that lists are polled as they are for a reader of the guide.
const { weir, mock } = useService(() => ({ WEIR_PUBLIC_URL: "http://localhost" }));

const blocksOf = (path, mark) => readPage(path).blocks.filter((block) => block.mark === mark);
const [makeCertificate, connect, readNow, answer] = blocksOf("docs/guide/sharepoint.md", "tested");

/** Does what the guide asks of the Entra admin. `follow` runs blocks with that tenant in place of the page's. */
async function registerApp(scope) {
  const folder = folderWith({});
  expect((await execute("bash", ["-ec", makeCertificate.text], { cwd: folder })).code).toBe(0);
  const office = await startMicrosoft365();
  onTestFinished(office.close);
  const clientId = office.addApp({
    certificates: [readFileSync(join(folder, "weir.crt"), "utf8")],
    roles: { graph: ["Sites.Selected", "User.Read.All"], sharePoint: ["Sites.Selected"] },
  });
  const site = `${office.sharePointUrl}/sites/hr`;
  office.addSite(site, { lists: { Leave: { columns: { Status: "text" } } } });
  office.grantSite(site, clientId, "write");
  office.addUser({ email: "ann@example.com" });
  office.setProfile("ann@example.com", { manager: "lead@example.com" });

  const { tenantId, loginUrl, graphUrl } = office;
  const inStandIn = (text) =>
    text
      .replaceAll("https://contoso.sharepoint.com", office.sharePointUrl)
      .replace("--tenant-id TENANT_ID", `--login-url ${loginUrl} --graph-url ${graphUrl} $&`)
      .replace("tenantId: TENANT_ID", `loginUrl: ${loginUrl}\n    graphUrl: ${graphUrl}\n    $&`)
      .replaceAll("TENANT_ID", tenantId)
      .replaceAll("APP_ID", clientId);
  async function follow(...blocks) {
    const steps = blocks.flatMap((block) =>
      stepsOf({ ...block, mark: block.mark === "tested" ? "run" : block.mark, text: inStandIn(block.text) }),
    );
    const problems = await runSteps([{ command: `cp ${folder}/* .` }, ...steps], { weir, scope, outsideUrl: mock.url });
    expect(problems.join("\n")).toBe("");
  }
  const addItem = () => office.addItem(site, "Leave", { Title: "Ski trip" }, { by: "ann@example.com" });
  return { follow, addItem, statuses: () => office.items(site, "Leave").map(({ Status }) => Status) };
}

async function openApproval(scope) {
  await expect.poll(() => scope.all("/approvals")).toHaveLength(1);
  return (await scope.all("/approvals"))[0];
}

test("the service greets as the first page shows", () => {
  const [{ shown }] = stepsOf({ ...blocksOf("docs/guide/first-run.md", "tested")[0], mark: "run" });
  expect(fits(weir.printed.out.replaceAll(weir.url, "http://127.0.0.1:7071"), shown), weir.printed.out).toBe(true);
});

test("the SharePoint page takes an item from the list to its manager, and back", async () => {
  const scope = await weir.scope();
  const { follow, addItem, statuses } = await registerApp(scope.id);
  await follow(...blocksOf("docs/guide/sharepoint.md", "file"), connect);
  addItem();
  await follow(readNow);
  const { id } = await openApproval(scope);
  await follow({ ...answer, text: answer.text.replace("APPROVAL_ID", id) });
  await expect.poll(statuses).toEqual(["approve"]);
});

test("the Power Automate page ends with a live workflow", async () => {
  const page = "docs/guide/power-automate.md";
  const { follow, addItem } = await registerApp("hr");
  await follow(blocksOf(page, "run")[0], ...blocksOf(page, "file"), blocksOf(page, "tested").at(-1));
  addItem();
  await follow(readNow);
  expect(await openApproval(weir.inScope("hr"))).toMatchObject({ title: "Leave: Ski trip" });
});
