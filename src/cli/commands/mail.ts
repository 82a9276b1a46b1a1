import type { Command } from "@commander-js/extra-typings";

export function addMailCommands(_program: Command): void {}
