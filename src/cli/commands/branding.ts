import type { Command } from "@commander-js/extra-typings";

export function addBrandingCommands(_program: Command): void {}
