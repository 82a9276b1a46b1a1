import { basename } from "node:path";
import { type Command, Option } from "@commander-js/extra-typings";
import { textOrJson } from "../../base/json.ts";
import type { Approval } from "../../client/index.ts";
import { readValue } from "../files.ts";
import { table } from "../output.ts";
import { command, remote, scopeOf, show } from "../remote.ts";
import { openPath } from "../uploads.ts";

const onBehalf = () => new Option("--by <address>", "for an admin: on whose behalf");
const fileLine = ({ id, name, size }: { id: string; name: string; size: number }) => `${name} (${size} bytes) ${id}`;

function awaiting({ awaiting: people, delegated }: Approval): string {
  const places = new Map(delegated.map(({ from, to }) => [to, from]));
  return people.map((who) => (places.has(who) ? `${who} for ${places.get(who)}` : who)).join(", ");
}

/** One line for each fact that has a value. */
const lines = (facts: (readonly [string, unknown])[]) =>
  facts.flatMap(([name, value]) => (value == null || value === "" ? [] : `${name}: ${textOrJson(value)}`)).join("\n");

function describeAnswer({ by, for: seat, outcome, at, comment, data, files = [] }: Approval["decisions"][number]) {
  return lines([
    [`${at} ${by}${seat === undefined ? "" : ` for ${seat}`}`, outcome],
    ["  Comment", comment],
    ["  Data", data],
    ...files.map((file) => ["  File", fileLine(file)] as const),
  ]);
}

function describe(approval: Approval): string {
  const { title, description, details, fields = [], files = [], choices, decisions, undelivered } = approval;
  const facts = lines([
    ["Status", approval.outcome === null ? approval.status : `${approval.status} (${approval.outcome})`],
    ["Replaced by", approval.replacedBy],
    ["Workflow", approval.workflow],
    ["Requester", approval.requester],
    ["Due", approval.dueAt],
    ["Awaiting", awaiting(approval)],
    ["Claimed by", approval.claimedBy],
    ["Outcomes", choices.map(({ name, label }) => (label === undefined ? name : `${name} (${label})`)).join(", ")],
    ["Needs a comment", choices.flatMap(({ name, requireComment }) => (requireComment ? name : [])).join(", ")],
    ["Form", approval.form],
    ...choices.map(({ name, form }) => [`Form for ${name}`, form] as const),
    ["Link", approval.link?.url],
    ...files.map((file) => ["File", fileLine(file)] as const),
    ...undelivered.map(({ to, message }) => [`Not delivered to ${to}`, message] as const),
  ]);
  const asked = fields.map(({ label, value }) => `${label}: ${textOrJson(value ?? "")}`).join("\n");
  return [title, facts, description, details, asked, decisions.map(describeAnswer).join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

export function addApprovalCommands(program: Command): void {
  const approvals = command(
    program,
    "approvals",
    "list and answer approvals and tasks",
    "weir approvals --assignee lead@example.com",
  );
  remote(approvals, "list", "list approvals", "weir approvals list --assignee lead@example.com")
    .addOption(
      new Option("--status <status>")
        .choices(["open", "decided", "expired", "cancelled"] as const)
        .default("open" as const),
    )
    .option("--assignee <address>", "only this person's")
    .option("--instance <id>", "only this instance's")
    .addOption(new Option("--kind <kind>").choices(["approval", "task"] as const))
    .option("--workflow <name>", "only this workflow's")
    .option("--descendants", "also those of every scope below")
    .action(async (options) => {
      const { status, assignee, instance, kind, workflow } = options;
      const descendants = options.descendants && ("true" as const);
      const items = await (await scopeOf(options)).all("GET /approvals", {
        query: { status, assignee, instance, kind, workflow, descendants },
      });
      show(
        options,
        items,
        table(items, {
          ...(descendants && { SCOPE: ({ scope }: Approval) => scope }),
          ID: ({ id }) => id,
          TITLE: ({ title }) => title,
          STATUS: (each) => each.outcome ?? each.status,
          AWAITING: awaiting,
        }),
      );
    });

  remote(approvals, "show <approval>", "show what is asked, and the answers", "weir approvals show order-17~4").action(
    async (id, options) => {
      const approval = await (await scopeOf(options)).request("GET /approvals/{id}", { id });
      show(options, approval, describe(approval));
    },
  );

  remote(
    approvals,
    "links <approval>",
    "print each assignee's personal link",
    "weir approvals links order-17~4",
  ).action(async (id, options) => {
    const { items } = await (await scopeOf(options)).request("GET /approvals/{id}/links", { id });
    show(
      options,
      items,
      table(items, { ASSIGNEE: ({ assignee }) => assignee, FOR: (each) => each.for, LINK: ({ url }) => url }),
    );
  });

  remote(approvals, "claim <task>", "take a task, so that others leave it", "weir approvals claim order-17~4")
    .addOption(onBehalf())
    .action(async (id, options) => {
      const body = { by: options.by };
      const task = await (await scopeOf(options)).request("POST /approvals/{id}/claim", { id, body });
      show(options, task, `It is claimed by ${task.claimedBy}.`);
    });

  remote(approvals, "release <task>", "give a claimed task back", "weir approvals release order-17~4")
    .addOption(onBehalf())
    .action(async (id, options) => {
      const body = { by: options.by };
      const task = await (await scopeOf(options)).request("POST /approvals/{id}/release", { id, body });
      show(options, task, `It now waits for ${awaiting(task)}.`);
    });

  remote(
    approvals,
    "decide <approval> <outcome>",
    "answer an approval, or finish a task with the outcome done",
    "weir approvals decide order-17~4 approve --comment Fine",
  )
    .addOption(onBehalf())
    .option("--comment <text>", "for the other assignees and the workflow")
    .option("--data <json>", "the form's fields, as JSON or @file")
    .option("--file <path>", "attach a file; repeat it for more", (path, paths: string[] = []) => [...paths, path])
    .action(async (id, outcome, options) => {
      const body = { outcome, by: options.by, comment: options.comment, data: await readValue("--data", options.data) };
      const scope = await scopeOf(options);
      // The role `assignee` can upload only to an approval.
      const upload = async (path: string) =>
        scope.request("POST /approvals/{id}/files", {
          id,
          query: { name: basename(path) },
          body: await openPath(path),
        });
      const files = options.file && (await Promise.all(options.file.map(upload)));
      const approval = await scope.request("POST /approvals/{id}/decisions", {
        id,
        body: { ...body, files: files?.map((file) => file.id) },
      });
      show(
        options,
        approval,
        approval.outcome === null ? `It now waits for ${awaiting(approval)}.` : `It is decided: ${approval.outcome}.`,
      );
    });

  remote(
    approvals,
    "reassign <approval> <from> <to>",
    "give an assignee's place to someone else",
    "weir approvals reassign order-17~4 a@example.com b@example.com",
  ).action(async (id, from, to, options) => {
    const approval = await (await scopeOf(options)).request("POST /approvals/{id}/reassign", {
      id,
      body: { from, to },
    });
    show(options, approval, `It now waits for ${awaiting(approval)}.`);
  });
}
