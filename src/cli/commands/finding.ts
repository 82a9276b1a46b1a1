import { type Command, Option } from "@commander-js/extra-typings";
import type { InstanceFilter } from "../../kernel/commit/filter.ts";
import { STATUSES, SUSPENSION_REASONS } from "../../kernel/instance/states.ts";
import { table } from "../output.ts";
import { remote, scopeOf, show } from "../remote.ts";

export function filtered<Name extends string>(...args: Parameters<typeof remote<Name>>) {
  return remote(...args)
    .addOption(new Option("--status <status>").choices(STATUSES))
    .option("--workflow <name>", "only this workflow's")
    .option("--version <version>", "only this version's")
    .option("--subject <subject>", "only those about this")
    .option(
      "--label <name:value>",
      "only those with this label; can be repeated",
      (given: string, earlier: string[] = []) => [...earlier, given],
    )
    .option("--from <time>", "only those created on this UTC day or at this time, or later")
    .option("--to <time>", "only those created up to the end of this UTC day, or before this time")
    .option("--id-prefix <text>", "only those whose id starts with this")
    .option("--parent <id>", "only this instance's children")
    .option("--error-type <type>", "only those that ended with an error of this type")
    .addOption(new Option("--suspended-for <reason>", "only those suspended for this").choices(SUSPENSION_REASONS));
}

/** The filter that the options of `filtered` give. A field that was not given is undefined. */
export function filterOf(
  options: Omit<InstanceFilter, "reason"> & { suspendedFor?: InstanceFilter["reason"] },
): InstanceFilter {
  const { status, workflow, version, subject, label, from, to, idPrefix, parent, errorType, suspendedFor } = options;
  return { status, workflow, version, subject, label, from, to, idPrefix, parent, errorType, reason: suspendedFor };
}

export function addFindingCommands(program: Command): void {
  filtered(program, "instances", "list instances, newest first", "weir instances --status suspended")
    .option("--limit <count>", "at most this many", Number, 100)
    .action(async (options) => {
      const { limit } = options;
      const items = [];
      for await (const item of (await scopeOf(options)).list("GET /instances", {
        query: { ...filterOf(options), limit },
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

  remote(program, "counts", "count instances by status", "weir counts").action(async (options) => {
    const { items } = await (await scopeOf(options)).request("GET /counts");
    show(options, items, table(items, { STATUS: ({ status }) => status, INSTANCES: ({ total }) => total }));
  });
}
