import type { Command } from "@commander-js/extra-typings";

export function addAlertCommands(_program: Command): void {}
