// Following a bulk operation, and describing one to a person.

import { setTimeout as sleep } from "node:timers/promises";
import type { Operation, ScopeClient } from "../client/index.ts";
import { table, tell } from "./output.ts";

const BAR_WIDTH = 30;
const POLL_MS = 250;

const handled = ({ done, failed, skipped = 0 }: Operation) => done + failed + skipped;

function bar(operation: Operation): string {
  const { total } = operation;
  const filled = Math.min(BAR_WIDTH, Math.floor((BAR_WIDTH * handled(operation)) / (total || 1)));
  return `[${"#".repeat(filled).padEnd(BAR_WIDTH, ".")}] ${handled(operation)} of ${total ?? "?"}`;
}

/** A terminal gets a bar that moves. A log gets a line for each tenth of the way, unless JSON is wanted. */
export async function followOperation(scope: ScopeClient, first: Operation, { json }: { json?: true }) {
  const { id } = first;
  if (!json && first.status !== "completed") tell(`To stop it: weir operations cancel ${id}`);
  let shownTenths: number | undefined;
  for (let operation = first; ; operation = await scope.request("GET /operations/{id}", { id })) {
    const isLast = operation.status === "completed";
    const tenths = Math.floor((10 * handled(operation)) / (operation.total || 1));
    if (process.stderr.isTTY) process.stderr.write(`\r${bar(operation)}${isLast ? "\n" : ""}`);
    else if (!json && tenths !== shownTenths) tell(bar(operation));
    shownTenths = tenths;
    if (isLast) return operation;
    await sleep(POLL_MS);
  }
}

/** The operation with all its failures, of which it holds only the first. */
export async function failuresOf(scope: ScopeClient, operation: Operation): Promise<Operation> {
  if (operation.failed === operation.failures.length) return operation;
  return { ...operation, failures: await scope.all("GET /operations/{id}/failures", { id: operation.id }) };
}

export const stateOf = ({ status, cancelled }: Operation) => (cancelled ? "cancelled" : status);

function describeGroups(groups: NonNullable<Operation["groups"]>): string {
  return table(groups, {
    COUNT: ({ count }) => count,
    WORKFLOW: ({ workflow, version }) => (workflow === null ? "(others)" : `${workflow} ${version}`),
    AT: ({ tasks }) => tasks.join(", "),
    FITS: ({ fits }) => (fits ? "yes" : "no"),
    EXAMPLES: ({ examples }) => examples.join(" "),
    NOTE: ({ reason, notRun, notRepeated }) =>
      [
        reason,
        notRun && `Would not run: ${notRun.join(", ")}.`,
        notRepeated && `Would not repeat: ${notRepeated.join(", ")}.`,
      ]
        .filter(Boolean)
        .join(" "),
  });
}

export function describeOperation(operation: Operation): string {
  const { id, total, done, failed, skipped, remaining, suspendedAgain, cancelled, dryRun, groups } = operation;
  const figures = [
    dryRun ? `${done} would fit, ${failed} would not` : `${done} done, ${failed} failed`,
    skipped > 0 && `${skipped} no longer matched`,
    remaining && `${remaining} ${cancelled ? "left alone" : "to go"}`,
  ];
  const lines = [
    `${figures.filter(Boolean).join(", ")}.`,
    suspendedAgain > 0 && `${suspendedAgain} of those done ${suspendedAgain === 1 ? "was" : "were"} suspended again.`,
    groups?.length && describeGroups(groups),
    ...operation.failures.map(({ instance, detail }) => `${instance}: ${detail}`),
    `Operation ${id}: ${stateOf(operation)}, ${total ?? "?"} in all.${dryRun ? " A dry run changes nothing." : ""}`,
  ];
  return lines.filter(Boolean).join("\n");
}
