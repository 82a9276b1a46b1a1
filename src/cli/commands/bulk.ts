import { setTimeout as sleep } from "node:timers/promises";
import { Argument, type Command } from "@commander-js/extra-typings";
import type { Operation } from "../../client/index.ts";
import { EXIT, Failure } from "../output.ts";
import { scopeOf, show } from "../remote.ts";
import { filtered } from "./finding.ts";
import { ACTIONS } from "./mending.ts";

const BAR_WIDTH = 30;

function bar({ total, done, failed }: Operation): string {
  const filled = Math.round((BAR_WIDTH * (done + failed)) / (total || 1));
  return `[${"#".repeat(Math.min(filled, BAR_WIDTH)).padEnd(BAR_WIDTH, ".")}] ${done + failed} of ${total ?? "?"}`;
}

export function addBulkCommands(program: Command): void {
  filtered(
    program,
    "bulk",
    "give one command to every instance that matches",
    "weir bulk cancel --workflow expense --version 1.2.0",
  )
    .addArgument(new Argument("<action>").choices(ACTIONS))
    .option("--all", "needed if there is no filter")
    .option("--reason <text>", "for the history")
    .action(async (action, options) => {
      const { status, workflow, version, subject, suspendedFor, reason } = options;
      const filter = { status, workflow, version, subject, reason: suspendedFor };
      if (!options.all && !Object.values(filter).some(Boolean))
        throw new Failure("usage", `Give a filter, or --all to ${action} every instance of the scope.`);
      const scope = await scopeOf(options);
      let operation = await scope.request("POST /operations", { body: { action, filter, reason } });
      while (operation.status !== "completed") {
        await sleep(250);
        operation = await scope.request("GET /operations/{id}", { id: operation.id });
        const isLast = operation.status === "completed";
        if (process.stderr.isTTY || (isLast && !options.json))
          process.stderr.write(`\r${bar(operation)}${isLast ? "\n" : ""}`);
      }
      const failures = operation.failures.map(({ instance, detail }) => `\n${instance}: ${detail}`).join("");
      show(options, operation, `${operation.done} done, ${operation.failed} failed.${failures}`);
      if (operation.failed > 0) process.exitCode = EXIT.failed;
    });
}
