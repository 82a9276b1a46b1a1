import { type Command, Option } from "@commander-js/extra-typings";
import { STATUSES } from "../../kernel/instance/states.ts";
import { table } from "../output.ts";
import { remote, scopeOf, show } from "../remote.ts";

export function filtered<Name extends string>(...args: Parameters<typeof remote<Name>>) {
  return remote(...args)
    .addOption(new Option("--status <status>").choices(STATUSES))
    .option("--workflow <name>", "only this workflow's")
    .option("--version <version>", "only this version's")
    .option("--subject <subject>", "only those about this");
}

export function addFindingCommands(program: Command): void {
  filtered(program, "instances", "list instances, newest first", "weir instances --status suspended")
    .option("--limit <count>", "at most this many", Number, 100)
    .action(async (options) => {
      const { status, workflow, version, subject, limit } = options;
      const items = [];
      for await (const item of (await scopeOf(options)).list("GET /instances", {
        query: { status, workflow, version, subject, limit },
      })) {
        if (items.push(item) === limit) break;
      }
      const columns = table(items, {
        ID: ({ id }) => id,
        WORKFLOW: (each) => `${each.workflow.name} ${each.workflow.version}`,
        STATUS: (each) => [each.status, each.suspension?.reason].filter(Boolean).join(" "),
        SUBJECT: (each) => each.subject,
        CREATED: ({ createdAt }) => createdAt,
      });
      show(options, items, columns);
    });
}
