import type { Command } from "@commander-js/extra-typings";

export function addDelegationCommands(_program: Command): void {}
