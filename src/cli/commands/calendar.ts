import type { Command } from "@commander-js/extra-typings";

export function addCalendarCommands(_program: Command): void {}
