import type { Command } from "@commander-js/extra-typings";
import { toJson } from "../../base/json.ts";
import { describeInstance } from "../describe.ts";
import { readValue } from "../files.ts";
import { remote, scopeOf, show } from "../remote.ts";

const PLAIN_ACTIONS = ["suspend", "resume", "cancel", "terminate"] as const;
export const ACTIONS = [...PLAIN_ACTIONS, "retry"] as const;

const REASON = ["--reason <text>", "for the history"] as const;
const TASK = ["--task <name>", "refuse unless this is the task that failed"] as const;

const labelled = (label: string, value: unknown) => (value === undefined ? [] : [`${label}: ${toJson(value, 2)}`]);

function addStateCommand(program: Command): void {
  remote(
    program,
    "state <instance>",
    "show an instance's context, and its open or failed tasks with their input",
    "weir state order-17 --json",
  ).action(async (id, options) => {
    const scope = await scopeOf(options);
    const read = (offset: number) => scope.request("GET /instances/{id}/state", { id, query: { offset } });
    let { context, tasks, nextOffset } = await read(0);
    while (nextOffset !== undefined) {
      const page = await read(nextOffset);
      [tasks, nextOffset] = [[...tasks, ...page.tasks], page.nextOffset];
    }
    const described = tasks.map(({ name, pointer, status, error, input, transformedInput, result, variables }) => [
      `${name} (${pointer || "the workflow"}) ${status === "failed" ? "failed" : "is open"}.`,
      ...(error ? [`${error.title ?? error.type} (${error.status}): ${error.detail ?? error.type}`] : []),
      ...Object.entries(variables).flatMap(([variable, value]) => labelled(`$${variable}`, value)),
      ...labelled("input", input),
      ...labelled("after input.from", transformedInput),
      ...labelled("result", result),
    ]);
    const parts = [...described, labelled("$context", context)];
    show(options, { context, tasks }, parts.map((lines) => lines.join("\n")).join("\n\n"));
  });
}

export function addMendingCommands(program: Command): void {
  for (const action of PLAIN_ACTIONS) {
    remote(
      program,
      `${action} <instance>`,
      `${action} an instance`,
      `weir ${action} order-17 --reason "Asked by finance"`,
    )
      .option(...REASON)
      .action(async (id, options) => {
        const instance = await (await scopeOf(options)).request(`POST /instances/{id}/${action}`, {
          id,
          body: { reason: options.reason },
        });
        show(options, instance, describeInstance(instance));
      });
  }

  addStateCommand(program);

  remote(
    program,
    "retry <instance>",
    "take a faulted instance on from the task that failed",
    "weir retry order-17 --input @mended.json",
  )
    .option("--input <json>", "the failed task's input: JSON, or @file")
    .option("--context <json>", "the new $context: JSON, or @file")
    .option("--version <version>", "move the instance to this version first")
    .option("--mapping <json>", "with --version, the new name of each renamed task: JSON, or @file")
    .option(...TASK)
    .option(...REASON)
    .action(async (id, options) => {
      const { reason, task, version } = options;
      const input = await readValue("--input", options.input);
      const context = await readValue("--context", options.context);
      const mapping = (await readValue("--mapping", options.mapping)) as Record<string, string> | undefined;
      const body = { reason, task, input, context, version, mapping };
      const instance = await (await scopeOf(options)).request("POST /instances/{id}/retry", { id, body });
      show(options, instance, describeInstance(instance));
    });

  remote(
    program,
    "skip <instance>",
    "take a faulted instance on from after the task that failed",
    "weir skip order-17 --output @receipt.json",
  )
    .option("--output <json>", "stands for the task's result: JSON, or @file")
    .option(...TASK)
    .option(...REASON)
    .action(async (id, options) => {
      const body = { reason: options.reason, task: options.task, output: await readValue("--output", options.output) };
      const instance = await (await scopeOf(options)).request("POST /instances/{id}/skip", { id, body });
      show(options, instance, describeInstance(instance));
    });

  remote(program, "restart <instance>", "start a finished instance again, as a new one", "weir restart order-17")
    .option("--id <id>", "of the new instance; makes the command safe to repeat")
    .option("--version <version>", "by default the one that it ended on")
    .option("--input <json>", "in place of its own input: JSON, or @file")
    .option(...REASON)
    .action(async (id, options) => {
      const { reason, version } = options;
      const body = { reason, version, id: options.id, input: await readValue("--input", options.input) };
      const instance = await (await scopeOf(options)).request("POST /instances/{id}/restart", { id, body });
      show(options, instance, describeInstance(instance));
    });
}
