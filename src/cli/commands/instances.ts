import type { Command } from "@commander-js/extra-typings";
import { toJson } from "../../base/json.ts";
import { describeEntry, describeInstance, describeOutput, followHistory } from "../describe.ts";
import { say, table } from "../output.ts";
import { remote, scopeOf, show } from "../remote.ts";

export function addInstanceCommands(program: Command): void {
  remote(program, "status <instance>", "show one instance, and why it is where it is", "weir status order-17").action(
    async (id, options) => {
      const instance = await (await scopeOf(options)).request("GET /instances/{id}", { id });
      show(options, instance, [describeInstance(instance), ...describeOutput(instance)].join("\n"));
    },
  );

  remote(program, "graph <instance>", "list an instance's tasks, and how far each came", "weir graph order-17").action(
    async (id, options) => {
      const graph = await (await scopeOf(options)).request("GET /instances/{id}/graph", { id });
      const columns = table(graph.nodes, {
        TASK: ({ name }) => name,
        KIND: ({ kind }) => kind,
        STATE: ({ state }) => state,
        POINTER: ({ pointer }) => pointer,
      });
      show(options, graph, columns);
    },
  );

  remote(
    program,
    "history <instance>",
    "show what an instance did; --follow --json prints one entry a line",
    "weir history order-17 --follow",
  )
    .option("--follow", "go on until it is finished or suspended")
    .option("--task <name>", "only the entries of the task with this name or pointer")
    .option("--type <types>", "only entries of these types, such as task.faulted,request")
    .option("--pass <index>", "only this pass of a loop, counted from 0; 3,0 for a loop in a loop")
    .action(async (id, options) => {
      const scope = await scopeOf(options);
      const filter = { task: options.task, type: options.type, pass: options.pass };
      if (options.json && !options.follow)
        show(options, await scope.all("GET /instances/{id}/history", { id, query: { ...filter, limit: 1000 } }), "");
      else
        await followHistory(
          scope,
          id,
          (entry) => say(options.json ? toJson(entry) : describeEntry(entry)),
          options.follow ? undefined : () => true,
          filter,
        );
    });
}
