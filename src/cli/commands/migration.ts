import { type Command, InvalidArgumentError } from "@commander-js/extra-typings";
import type { Answer, ScopeRoutes } from "../../client/index.ts";
import { remote, scopeOf, show } from "../remote.ts";

type Result = Answer<ScopeRoutes["POST /instances/{id}/migrate"]>;

export function withRename(given: string, mapping: Record<string, string> = {}): Record<string, string> {
  const [, from, to] = /^([^=]+)=(.+)$/s.exec(given) ?? [];
  if (from === undefined || to === undefined) throw new InvalidArgumentError("Write it as OLD=NEW.");
  if (Object.hasOwn(mapping, from)) throw new InvalidArgumentError(`"${from}" is mapped already.`);
  return { ...mapping, [from]: to };
}

function described({ id, dryRun, migration: { from, to, tasks, notRun, notRepeated } }: Result): string {
  const listed = (title: string, names: string[]) => (names.length > 0 ? `${title}: ${names.join(", ")}` : []);
  return [
    dryRun ? `${id} can move from ${from} to ${to}. Nothing was changed.` : `${id} has moved from ${from} to ${to}.`,
    tasks.map((each) => `  ${each.from.task} goes on as ${each.to.task} (${each.to.pointer})`),
    listed("Not run, because they now stand before an open task", notRun),
    listed("Not run again, although they now stand after an open task", notRepeated),
  ]
    .flat()
    .join("\n");
}

export function addMigrationCommands(program: Command): void {
  remote(
    program,
    "migrate <instance> <version>",
    "move a live or faulted instance to another version",
    "weir migrate order-17 1.1.0 --map review=approve --dry-run",
  )
    .option("--map <old=new>", "the new name of a renamed task; may be repeated", withRename)
    .option("--context <jq>", "an expression that gives the new $context")
    .option("--dry-run", "only say whether and how it fits")
    .option("--reason <text>", "for the history")
    .action(async (id, version, options) => {
      const { map: mapping, context, dryRun, reason } = options;
      const body = { version, mapping, context, dryRun, reason };
      const result = await (await scopeOf(options)).request("POST /instances/{id}/migrate", { id, body });
      show(options, result, described(result));
    });
}
