import { type Command, Option } from "@commander-js/extra-typings";
import { readValue } from "../files.ts";
import { table } from "../output.ts";
import { command, remote, scopeOf, show } from "../remote.ts";

export function addApprovalCommands(program: Command): void {
  const approvals = command(
    program,
    "approvals",
    "list and answer approvals",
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
    .action(async (options) => {
      const { status, assignee, instance } = options;
      const items = await (await scopeOf(options)).all("GET /approvals", { query: { status, assignee, instance } });
      show(
        options,
        items,
        table(items, {
          ID: ({ id }) => id,
          TITLE: ({ title }) => title,
          STATUS: (each) => each.outcome ?? each.status,
          AWAITING: ({ awaiting }) => awaiting.join(", "),
        }),
      );
    });

  remote(
    approvals,
    "decide <approval> <outcome>",
    "answer an approval",
    "weir approvals decide order-17~4 approve --comment Fine",
  )
    .option("--by <address>", "for an admin: on whose behalf")
    .option("--comment <text>", "for the other assignees and the workflow")
    .option("--data <json>", "the form's fields, as JSON or @file")
    .action(async (id, outcome, options) => {
      const body = { outcome, by: options.by, comment: options.comment, data: await readValue("--data", options.data) };
      const approval = await (await scopeOf(options)).request("POST /approvals/{id}/decisions", { id, body });
      show(
        options,
        approval,
        approval.outcome === null
          ? `It now waits for ${approval.awaiting.join(", ")}.`
          : `It is decided: ${approval.outcome}.`,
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
    show(options, approval, `It now waits for ${approval.awaiting.join(", ")}.`);
  });
}
