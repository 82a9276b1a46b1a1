import type { Command } from "@commander-js/extra-typings";
import type { Answer, ScopeRoutes } from "../../client/index.ts";
import { EXIT } from "../output.ts";
import { command, remote, scopeOf, show } from "../remote.ts";

const SET_EXAMPLE = "weir mail set --connection office --from workflows@contoso.com";

function described({ via, connection, from }: Answer<ScopeRoutes["GET /mail"]>): string {
  if (via === "connection") return `Mail is sent from ${from}, through the connection "${connection}".`;
  return via === "smtp" ? "Mail is sent through the operator's mail server." : "The scope cannot send mail.";
}

export function addMailCommands(program: Command): void {
  const mail = command(program, "mail", "choose and test how the scope's mail is sent", SET_EXAMPLE);

  remote(mail, "show", "say how the scope's mail is sent", "weir mail show").action(async (options) => {
    const way = await (await scopeOf(options)).request("GET /mail");
    show(options, way, described(way));
  });

  remote(mail, "set", "send all of the scope's mail from a Microsoft 365 mailbox", SET_EXAMPLE)
    .requiredOption("--connection <name>", "one of the scope's connections")
    .requiredOption("--from <address>", "the mailbox")
    .action(async (options) => {
      const { connection, from } = options;
      const way = await (await scopeOf(options)).request("PUT /mail", { body: { connection, from } });
      show(options, way, `${described(way)}\n\nTry it with \`weir mail test ADDRESS\`.`);
    });

  remote(mail, "reset", "go back to the operator's mail server", "weir mail reset").action(async (options) => {
    const scope = await scopeOf(options);
    await scope.request("DELETE /mail");
    const way = await scope.request("GET /mail");
    show(options, way, described(way));
  });

  remote(
    mail,
    "test <address>",
    "send one mail now, and say what went wrong",
    "weir mail test lead@example.com",
  ).action(async (to, options) => {
    const result = await (await scopeOf(options)).request("POST /mail/test", { body: { to } });
    show(options, result, result.message);
    if (!result.ok) process.exitCode = EXIT.failed;
  });
}
