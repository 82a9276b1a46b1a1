import type { Command } from "@commander-js/extra-typings";

export function addReportCommands(_program: Command): void {}
