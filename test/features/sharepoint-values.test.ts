// The columns of list items as plain values, and what reading them costs.
import { expect, test } from "vitest";
import { blocksIn } from "../support/docs.js";
import { useService } from "../support/service.js";
import { ANN, BOB, connectedSite, containing, detailsOf, LISTS } from "../support/sharepoint-lists.js";

const { weir } = useService();

const FULL = {
  ...{ Title: "Trip", Due_x0020_Date: "2030-07-05", Starts: "2030-07-05T16:30:00Z", Days: 2.5, Paid: false },
  ...{ Notes: "One\nTwo", Code: "007", Status: "Open", Tags: ["a", "b"], Owner: BOB, Readers: [ANN, BOB] },
  ...{ Team: "R&D's", Others: ["Sales", "R&D's"], Link: { url: "https://example.com/a", description: "Plan" } },
};
const EMPTY = Object.fromEntries(Object.keys(FULL).map((name) => [name, null]));

test("every kind of column is read, written back, copied and emptied", async () => {
  const { run, add, stored } = await connectedSite(weir);
  add(FULL);
  const [before] = stored();
  const [plain, detailed, [few]] = await run(
    ["getItem", { id: 1 }],
    ["getItem", { id: "1", details: true }],
    ["getItems", { columns: ["due date", "Owner", "Team", "id"] }],
  );
  expect(plain).toEqual({
    ...{ ...FULL, id: "1", eTag: expect.stringMatching(/,1"$/), Author: ANN, Editor: ANN, Attachments: false },
    ...{ Created: expect.any(String), Modified: expect.any(String), ContentType: "Item", _UIVersionString: "1.0" },
  });
  expect(detailed).toMatchObject({
    Author: { id: 3, name: "Ann", email: ANN },
    Readers: [{ email: ANN }, { id: 2, name: "bob", email: BOB }],
    Team: { id: 2, name: "R&D's" },
  });
  expect(few).toEqual({ id: "1", eTag: plain.eTag, Due_x0020_Date: "2030-07-05", Owner: BOB, Team: "R&D's" });

  const written = await run(
    ["updateItem", { id: 1, fields: plain }],
    ["updateItem", { id: 1, fields: detailed }],
    ["createItem", { fields: { ...plain, Code: "008" } }],
  );
  expect(written).toMatchObject([{ ...FULL, Author: ANN, Editor: "SharePoint App" }, FULL, { ...FULL, Code: "008" }]);
  expect(stored()).toEqual([before, { ...before, id: 2, Code: "008" }]);
  expect(await run(["updateItem", { id: 1, fields: EMPTY }])).toMatchObject([EMPTY]);
  expect(stored()[0]).toEqual({ id: 1 });
});

test("values are taken as forms give them, and one that does not suit is refused before anything is written", async () => {
  const { run, add, stored } = await connectedSite(weir);
  add({ Title: "First" });
  const loose = { Title: 12, Days: " 3 ", Paid: "Yes", Tags: "a", Owner: "ANN@example.com", Team: "sales" };
  const more = { Starts: "2030-01-05 09:00", Link: "https://example.com/" };
  expect(await run(["createItem", { fields: { ...loose, ...more } }])).toMatchObject([
    { Title: "12", Days: 3, Paid: true, Tags: ["a"], Owner: ANN, Team: "Sales", Starts: "2030-01-05T17:00:00Z" },
  ]);
  const wrong = [
    [{ Days: "1,5" }, '"Days" takes a number, not "1,5"'],
    [{ "Due Date": "05/01/2030" }, "takes a date such as"],
    [{ Status: ["Open", "Done"] }, "takes one choice"],
    [{ Team: "Salse" }, 'Did you mean "Sales"?'],
    [{ Author: ANN }, '"Created By" is read-only'],
    [{ "Due Date": null, Due_x0020_Date: null }, "given twice"],
    [{ Title: "x".repeat(256) }, "takes 255 characters"],
    [{ Owner: BOB }, "only an app with a certificate"],
  ];
  const outputs = await run(...wrong.map(([fields]) => ["createItem", { fields }]));
  expect(detailsOf(outputs)).toEqual(containing(...wrong.map(([, words]) => words)));
  expect(stored()).toHaveLength(2);
});

test("with a certificate, a person whom the site has not met is added", async () => {
  const { m365, run, stored } = await connectedSite(weir, { isCertified: true });
  m365.addUser({ email: BOB });
  const [made, refused] = await run(
    ["createItem", { fields: { Owner: BOB, Readers: [ANN, BOB] } }],
    ["createItem", { fields: { Owner: "nobody@example.com" } }],
  );
  expect(made).toMatchObject({ Owner: BOB, Readers: [ANN, BOB] });
  expect(refused.error.detail).toContain("nobody@example.com");
  expect(stored()).toEqual([{ id: 1, Owner: BOB, Readers: [ANN, BOB] }]);
});

test("a name that two targets share is written back, and is otherwise refused with their ids", async () => {
  const Teams = { items: [{ Title: "Sales" }, { Title: "Sales" }] };
  const { run } = await connectedSite(weir, { lists: { ...LISTS, Teams } });
  const [, kept, refused] = await run(
    ["createItem", { fields: { Team: 2, Others: [1, 2] } }],
    ["updateItem", { id: 1, fields: { Team: "Sales", Others: ["Sales", "Sales"] }, details: true }],
    ["createItem", { fields: { Team: "Sales" } }],
  );
  expect(kept).toMatchObject({ Team: { id: 2, name: "Sales" }, Others: [{ id: 1 }, { id: 2 }] });
  expect(refused.error.detail).toContain('several "Sales". Give an id: 1, 2.');
});

test("a warm get or update is one request, and a newcomer costs one more, once", async () => {
  const { cost, add } = await connectedSite(weir);
  add(FULL);
  const get = (id) => ["getItem", { id }];
  const update = ["updateItem", { id: 1, fields: { Owner: ANN, Team: "Sales" } }];
  const counts = [];
  for (const call of [get(1), get(1), update, update]) counts.push((await cost(call)).requests);
  // Cold: a token, the site, its lists, the columns, the item and the people. The first update also reads the teams.
  expect(counts).toEqual([6, 1, 2, 1]);
  add({ Owner: "cy@example.com" }, "di@example.com");
  const outputs = [{ Owner: "cy@example.com", Author: "di@example.com" }];
  expect([await cost(get(2)), await cost(get(2))]).toMatchObject([2, 1].map((requests) => ({ requests, outputs })));
});

test.each([403, 500])(
  "if reading the people fails with %i, items come with ids that can be written back",
  async (status) => {
    const { m365, site, begin, outputsOf, add, stored } = await connectedSite(weir);
    add({ Owner: BOB });
    const { people, personIds } = m365.tenant.sites.find(({ url }) => url === site);
    const Owner = personIds.get(BOB);
    m365.failNext({ path: people.id, status, times: 100 });
    const instance = await begin(["getItem", { id: 1 }], ["updateItem", { id: 1, fields: "${ . }" }]);
    const tries = () => m365.requests.filter(({ path }) => path.includes(people.id)).length;
    await expect.poll(async () => (await weir.advance("PT20S")) && tries()).toBe(status === 403 ? 1 : 8);
    expect(await outputsOf(instance)).toMatchObject([{ Owner, Author: ANN }, { Owner }]);
    expect(stored()).toEqual([{ id: 1, Owner: BOB }]);
  },
);

test("a search or write by address fails if the people cannot be read", async () => {
  const { m365, run } = await connectedSite(weir);
  m365.failNext({ path: m365.tenant.sites[0].people.id, status: 403, times: 100 });
  const outputs = await run(["getItems", { where: { Owner: ANN } }], ["createItem", { fields: { Owner: ANN } }]);
  expect(detailsOf(outputs)).toEqual(containing("cannot read the site's people", "cannot read the site's people"));
});

test("a list with more lookups than a query may name is read whole", async () => {
  const names = Array.from({ length: 13 }, (_, at) => `Team${at}`);
  const columns = Object.fromEntries(names.map((name) => [name, { type: "lookup", list: "Teams" }]));
  const values = Object.fromEntries(names.map((name) => [name, "Sales"]));
  const { run } = await connectedSite(weir, { lists: { ...LISTS, Leave: { columns, items: [values] } } });
  expect(await run(["getItem", { id: 1 }], ["getItems", { columns: names }])).toMatchObject([values, [values]]);
});

test.each([
  ["Pacific/Auckland", {}],
  ["Pacific/Pago_Pago", { timeZone: "Pacific/Pago_Pago" }],
])("a date in a site in %s is written, read and found as that date", async (timeZone, given) => {
  const { run, add, stored } = await connectedSite(weir, { timeZone });
  for (const day of [4, 6]) add({ "Due Date": `2030-01-0${day}` });
  const [, found] = await run(
    ["createItem", { fields: { "Due Date": "2030-01-05" }, ...given }],
    ["getItems", { where: { "Due Date": "2030-01-05" }, ...given }],
  );
  expect(found).toMatchObject([{ id: "3", Due_x0020_Date: "2030-01-05" }]);
  expect(stored()[2]).toEqual({ id: 3, "Due Date": "2030-01-05" });
});

test("the examples in the docs run", async () => {
  const { scope, site, add, stored } = await connectedSite(weir);
  add({ Title: "Trip", Status: "Open", Days: 4, "Due Date": "2030-07-05", Owner: ANN, Team: "Sales", Code: "A" });
  const examples = blocksIn("docs/sharepoint-lists.md", "yaml");
  const tasks = examples.map((text) => text.replaceAll("https://contoso.sharepoint.com/sites/hr", site));
  expect(await scope.run(`do:\n${tasks.join("")}`)).toMatchObject({ status: "completed" });
  expect(stored()).toMatchObject([{ Status: "Done" }, { Code: "L-1042" }]);
});
