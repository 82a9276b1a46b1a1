// The operations of `call: sharepoint` that use `_api`.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { noise, upload } from "../support/files.js";
import { connectOffice, failure } from "../support/office.js";
import { useService } from "../support/service.js";

const { weir, mock } = useService();
const LEAVE = { items: [{ Title: "A" }, { Title: "B" }] };

async function withSite(grant, options) {
  const connected = await connectOffice(weir, { graph: ["Sites.Selected"], sharePoint: ["Sites.Selected"] }, options);
  const { office, clientId } = connected;
  const site = `${office.sharePointUrl}/sites/hr`;
  office.addSite(site, { title: "HR", lists: { Leave: LEAVE, Documents: { library: true } } });
  office.grantSite(site, clientId, grant);
  const inSite = (operation, given) => ({
    call: "sharepoint",
    with: { connection: "office", operation, site, ...given },
  });
  const onItem = (operation, given) => inSite(operation, { list: "Leave", id: 1, ...given });
  return { ...connected, site, inSite, onItem };
}

test("attachments are added, listed, read and deleted, whatever their names hold", async () => {
  const { office, scope, run, site, onItem } = await withSite("write");
  const bytes = noise(300_000);
  const file = await upload(scope, "O'Neil (1), ü+&.pdf", bytes);
  const odd = "100% #1%20.txt";
  const { output } = await run({
    add: onItem("addAttachment", { file }),
    addOdd: onItem("addAttachment", { file, name: odd }),
    again: onItem("addAttachment", { file }),
    badName: onItem("addAttachment", { file, name: "a')/../b" }),
    all: onItem("getAttachments", { id: "1" }),
    read: onItem("getAttachment", { name: file.name }),
    copy: onItem("addAttachment", { id: 2, file: "${ $context.read }" }),
    readOdd: onItem("getAttachment", { name: odd }),
    remove: onItem("deleteAttachment", { name: file.name }),
    misspelt: onItem("deleteAttachment", { name: "100% #2%20.txt" }),
    noItem: onItem("getAttachments", { id: 9 }),
    library: onItem("getAttachments", { list: "Documents" }),
    denied: onItem("breakInheritance"),
  });
  expect(output).toMatchObject({
    ...{ add: { name: file.name }, again: failure(409, "already has"), badName: failure(400, "does not allow") },
    all: [{ name: file.name }, { name: odd, url: `${site}/Lists/Leave/Attachments/1/100%25%20%231%2520.txt` }],
    ...{ read: { name: file.name, contentType: "application/pdf" }, readOdd: { name: odd, size: bytes.length } },
    ...{ remove: null, misspelt: failure(404, `Did you mean "${odd}"`), noItem: failure(404, "Item does not exist") },
    ...{ library: failure(400, "is a library"), denied: failure(403, "Sites.FullControl.All") },
  });
  expect(office.attachments(site, "Leave", 2).map(({ content }) => bytes.equals(content))).toEqual([true]);
  expect(office.attachments(site, "Leave", 1).map(({ name }) => name)).toEqual([odd]);
});

test("items and files are approved, but not a version that nobody saw", async () => {
  const { office, run, site, onItem } = await withSite("manage");
  const id = office.addFile(site, "Documents", "offer.txt");
  office.requireApproval(site, "Leave");
  const setFile = onItem("setApprovalStatus", { list: "Documents", id, status: "approved" });
  const { output } = await run({
    item: onItem("getItem"),
    before: onItem("getApprovalStatus"),
    reject: onItem("setApprovalStatus", { status: "rejected", comment: "It's late", etag: "${ $context.item.eTag }" }),
    stale: onItem("setApprovalStatus", { status: "approved", etag: "${ $context.item.eTag }" }),
    after: onItem("getApprovalStatus"),
    off: setFile,
  });
  expect(output).toMatchObject({
    ...{ before: { status: "pending", comment: null }, after: { status: "rejected", comment: "It's late" } },
    ...{ stale: failure(412, "ETag"), off: failure(400, "does not require content approval") },
  });
  office.requireApproval(site, "Documents");
  await run({ setFile });
  expect(office.approvalOf(site, "Documents", id).status).toBe("approved");
});

test("permissions are broken, granted, revoked and reset", async () => {
  const { office, run, site, inSite, onItem } = await withSite("fullcontrol");
  office.addUser({ email: "o'neil@contoso.com" });
  office.addSiteGroup(site, "Payroll's", { members: ["pay@contoso.com"] });
  const user = "o'neil@contoso.com";
  const { output } = await run({
    early: onItem("grantPermission", { user, level: "Read" }),
    earlyRevoke: onItem("revokePermission", { user }),
    own: onItem("breakInheritance"),
    read: onItem("grantPermission", { user, level: "read" }),
    edit: onItem("grantPermission", { user, level: "Edit" }),
    group: onItem("grantPermission", { group: "payroll's", level: "Contribute" }),
    misspelt: onItem("grantPermission", { user, level: "Contribut" }),
    nobody: onItem("grantPermission", { user: "nobody@contoso.com", level: "Read" }),
    oneLevel: onItem("revokePermission", { user, level: "Edit" }),
    visitors: onItem("revokePermission", { group: "HR Visitors" }),
    again: onItem("revokePermission", { group: "HR Visitors" }),
    shown: onItem("getPermissions"),
    groups: inSite("getSiteGroups"),
    members: inSite("getSiteGroupMembers", { group: "Payroll's" }),
    bare: onItem("breakInheritance", { id: 2, copy: false }),
  });
  expect(output).toMatchObject({
    ...{ early: failure(409, "breakInheritance"), earlyRevoke: failure(409, "breakInheritance"), again: null },
    ...{ misspelt: failure(404, 'Did you mean "Contribute"?'), nobody: failure(404, "finds no person") },
    shown: {
      inherits: false,
      grants: [{ type: "siteGroup" }, {}, { type: "user", email: user, levels: ["Read"] }, {}],
    },
    groups: ["HR Owners", "HR Members", "HR Visitors", "Payroll's"].map((name) => ({ name })),
    members: [{ email: "pay@contoso.com" }],
  });
  expect(office.permissionsOf(site, "Leave", 1).levels).toEqual({
    ...{ "HR Owners": ["Full Control"], "HR Members": ["Edit"], "Payroll's": ["Contribute"] },
    [user]: ["Read"],
  });
  expect(office.permissionsOf(site, "Leave", 2).levels).toEqual({ "SharePoint App": ["Full Control"] });

  const warm = await run({
    grant: onItem("grantPermission", { user, level: "Design" }),
    reset: onItem("resetInheritance", { id: 2 }),
  });
  expect([warm.usage.requests, office.permissionsOf(site, "Leave", 2).inherits]).toEqual([2, true]);

  office.deleteList(site, "Leave");
  office.addList(site, "Leave", LEAVE);
  await run({ own: onItem("breakInheritance") });
  expect(office.permissionsOf(site, "Leave", 1).inherits).toBe(false);
});

test("any request reaches the site's _api, and nothing else", async () => {
  const { office, scope, run, site, inSite } = await withSite("write");
  const file = await upload(scope, "a.txt", "hello");
  const request = (path, given) => inSite("request", { path, ...given });
  const item = "_api/web/lists/getbytitle('Leave')/items(1)";
  const { output } = await run({
    web: request("/_api/web", { query: { $select: "Title" } }),
    verbose: request(`${site}/_api/web?$select=Title`, { headers: { Accept: "application/json;odata=verbose" } }),
    merge: request(item, {
      ...{ method: "POST", headers: { "X-HTTP-Method": "MERGE", "If-Match": "*" }, as: "response" },
      body: { __metadata: { type: "SP.Data.LeaveListItem" }, Title: "Changed" },
    }),
    put: request(`${item}/AttachmentFiles/add(FileName='a.txt')`, { method: "POST", body: file }),
    get: request(`${item}/AttachmentFiles('a.txt')/$value`, { as: "file" }),
    elsewhere: request(`${mock.url}/sites/hr/_api/web`),
    climbing: request("_api/%2e%2e/_layouts/a"),
    header: request("_api/web", { headers: { "X-Original-URL": "/_layouts/a" } }),
  });
  expect(output).toMatchObject({
    ...{ web: { Title: "HR" }, verbose: { d: { Title: "HR" } }, merge: { status: 204, content: null } },
    ...{ elsewhere: failure(400, "must lead below"), climbing: failure(400, '".."') },
    header: failure(400, "cannot set the header"),
  });
  expect(await scope.ok("GET", `/files/${output.get.id}`)).toBe("hello");
  expect(office.items(site, "Leave")[0].Title).toBe("Changed");
  expect(office.requests.filter(({ service }) => service === "sharePoint")).toHaveLength(5);
  expect(mock.requests).toEqual([]);
});

test("the token goes to the origin that Graph gives for the site, not to the one in the workflow", async () => {
  const { office, run, inSite } = await withSite("read");
  // Graph finds a site by host name and path, so another port leads to the same site.
  const { output } = await run({ web: inSite("request", { site: `${mock.url}/sites/hr`, path: "_api/web" }) });
  expect([output.web.Url, mock.requests]).toEqual([`${office.sharePointUrl}/sites/hr`, []]);
});

test("a connection with a secret is told that it needs a certificate, before any request", async () => {
  const { office, run, onItem } = await withSite("fullcontrol", { withSecret: true });
  const { output } = await run({ all: onItem("getAttachments") });
  expect([output.all, office.requests]).toMatchObject([failure(400, "Give it a certificate"), []]);
});

test("the examples in the docs run", async () => {
  const graph = ["Sites.Selected", "User.Read.All", "GroupMember.Read.All", "Mail.Send", "Calendars.ReadWrite"];
  const { office, clientId, scope, run, site, onItem } = await withSite("fullcontrol");
  office.changeApp(clientId, { roles: { graph } });
  office.setProfile("user@example.com", { manager: "lead@contoso.com" });
  office.addGroup("Finance", { members: ["lead@contoso.com"] });
  office.addCalendar("hr@contoso.com", "Absences");
  office.requireApproval(site, "Leave");
  office.attach(site, "Leave", 1, "receipt.pdf", "%PDF");
  const { item } = (await run({ item: onItem("getItem") })).output;
  const docs = ["docs/graph.md", "docs/sharepoint-permissions.md"].map((path) => readFileSync(path, "utf8")).join("");
  for (const [, tasks] of docs.matchAll(/```yaml\n(.*?)```/gs)) {
    const ended = await scope.run(`do:\n${tasks.replaceAll("https://contoso.sharepoint.com/sites/hr", site)}`, item);
    expect(ended, tasks).toMatchObject({ status: "completed" });
  }
  expect(office.sentMail()).toMatchObject([{ to: ["lead@contoso.com"] }]);
  expect(office.permissionsOf(site, "Leave", 1).levels["user@example.com"]).toEqual(["Read"]);
  expect(office.approvalOf(site, "Leave", 1).status).toBe("approved");
});
