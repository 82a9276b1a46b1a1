import type { Command } from "@commander-js/extra-typings";

export function addMigrationCommands(_program: Command): void {}
