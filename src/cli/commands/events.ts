import { randomUUID } from "node:crypto";
import type { Command } from "@commander-js/extra-typings";
import { readValue } from "../files.ts";
import { command, remote, scopeOf, show } from "../remote.ts";

export function addEventCommands(program: Command): void {
  const events = command(program, "events", "send events", "weir events send item.added --subject 17");
  remote(
    events,
    "send <type>",
    "send an event to the scope, or to one instance",
    `weir events send item.added --subject 17 --data '{"amount": 40}'`,
  )
    .option("--data <json>", "JSON, or @file")
    .option("--subject <subject>", "what it is about")
    .option("--instance <id>", "only to this instance, which keeps it until it listens")
    .option("--id <id>", "makes the command safe to repeat")
    .option("--source <source>", "where it is from", "/weir/cli")
    .action(async (type, options) => {
      const { id = randomUUID(), source, subject, instance } = options;
      const body = { specversion: "1.0", id, source, type, subject, data: await readValue("--data", options.data) };
      const scope = await scopeOf(options);
      await (instance !== undefined
        ? scope.request("POST /instances/{id}/events", { id: instance, body })
        : scope.request("POST /events", { body }));
      const ifRepeated = options.id === undefined ? "" : " If that id was sent before, only the first event counts.";
      show(options, body, `Sent ${type} as ${id}.${ifRepeated}`);
    });
}
