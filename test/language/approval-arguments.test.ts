import { expect, test } from "vitest";
import { newAssignee } from "../../src/features/approvals/arguments.ts";
import { read } from "../support/engine.js";

const errorsOf = (given, call = "approval") =>
  read([{ ask: { call, with: { title: "T", assignees: "a", ...given } } }]).errors?.map(
    ({ pointer, message }) => `${pointer.replace("/do/0/ask/with", "")}: ${message}`,
  );

test.each([
  [{ link: "javascript:alert(1)" }, /^\/link: .*https/],
  [{ link: { url: "//example.com" } }, /^\/link\/url: .*https/],
  [{ fields: [{ label: "A" }] }, /"value" is missing/],
  [{ fields: Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`f${index}`, 1])) }, /100 fields/],
  [{ files: "contract.pdf" }, /^\/files: /],
  [{ requester: "group:all" }, /one person/],
  [{ selfApproval: false }, /needs `requester`/],
  [{ outcomes: ["yes", { name: "yes" }, "${ .more }"] }, /only once/],
  [{ outcomes: [{ name: "yes", lable: "Yes" }] }, /"lable" is not a field.*label/],
  [{ outcomes: ["yes", { name: "no", form: { type: "texts" } }] }, /^\/outcomes\/1\/form: .*JSON Schema/],
  [{ outcomes: [{ name: "no", form: { required: ["a"], additionalProperties: false } }] }, /Nobody can answer/],
  [{ due: "next week" }, /^\/due: .*P2D.*businessDays/],
  [{ due: { businesDays: 2 } }, /^\/due\/businesDays: .*businessDays/],
  [{ remindEvery: "2030-03-01T10:00:00Z" }, /^\/remindEvery: /],
  [{ remindAt: ["P1D", "soon"] }, /^\/remindAt\/1: /],
])("publishing refuses %j", (given, message) => {
  expect(errorsOf(given)?.[0]).toMatch(message);
});

test("a task has no outcomes of its own", () => {
  expect(errorsOf({ outcomes: ["a"] }, "task")).toEqual([expect.stringContaining("is not a field")]);
});

test.each([
  Object.fromEntries(
    ["details", "fields", "link", "files", "requester", "selfApproval", "outcomes", "due", "remindAt"].map((name) => [
      name,
      "${ .a }",
    ]),
  ),
  { link: { url: "${ .a }" }, files: ["${ .a }"], fields: ["${ .a }", { label: "${ .a }", value: 1 }] },
  { outcomes: ["${ .a }", { name: "${ .a }", requireComment: "${ .b }", form: "${ .c }" }] },
  { due: { businessDays: "${ .a }" }, remindEvery: { days: "${ .a }" }, remindAt: [{ businessDays: "${ .a }" }] },
  { due: { hours: "${ .a }" }, remindAt: { businessDays: "${ .a }" }, escalate: { after: "${ .a }", to: "${ .b }" } },
])("an expression can stand for any part: %j", (given) => {
  expect(errorsOf(given)).toBeUndefined();
});

test.each([
  " Lead@Example.com ",
  "o'brien+x@mail.example.co.uk",
  "józef@exämple.com",
  "a_b.com#EXT#@contoso.onmicrosoft.com",
  "root@localhost",
  "d",
  "Jane Doe",
  "CONTOSO\\jdoe",
  "auth0|5f7c",
  "山田",
  "0f8fad5b-d9cb-469f-a165-70867728950e",
])("work can be handed to %j", (who) => {
  expect(newAssignee.parse(who)).toBe(who.trim().toLowerCase());
});

test.each([
  "not an address!",
  "a@",
  "@example.com",
  "a@@example.com",
  "a b@example.com",
  "a@example..com",
  "a@example.com.",
  "a@example.com b@example.com",
  "mailto:a@example.com",
  "https://example.com",
  " GROUP:finance",
  "<b>a</b>",
  "a\u200b",
  "---",
  " ",
])("work cannot be handed to %j", (who) => {
  expect(newAssignee.safeParse(who).success).toBe(false);
});
