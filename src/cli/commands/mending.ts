import type { Command } from "@commander-js/extra-typings";
import { describeInstance } from "../describe.ts";
import { remote, scopeOf, show } from "../remote.ts";

export const ACTIONS = ["suspend", "resume", "cancel", "terminate", "retry"] as const;

export function addMendingCommands(program: Command): void {
  for (const action of ACTIONS) {
    remote(
      program,
      `${action} <instance>`,
      `${action} an instance`,
      `weir ${action} order-17 --reason "Asked by finance"`,
    )
      .option("--reason <text>", "for the history")
      .action(async (id, options) => {
        const instance = await (await scopeOf(options)).request(`POST /instances/{id}/${action}`, {
          id,
          body: { reason: options.reason },
        });
        show(options, instance, describeInstance(instance));
      });
  }
}
