// The commands that are about the whole service, and not one scope.
import type { Command } from "@commander-js/extra-typings";
import { table } from "../output.ts";
import { command, remote, serviceOf, show } from "../remote.ts";

const percent = (share: number) => `${Math.round(share * 100)}%`;

export function addServiceCommands(program: Command): void {
  remote(program, "me", "show the key's role, scope and user", "weir me").action(async (options) => {
    const me = await serviceOf(options).request("GET /v1/me", { query: { scope: options.scope } });
    const facts = { Role: me.role, Scope: me.scope, User: me.user, "Assignee in": me.assigneeIn?.join(", ") };
    const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
    show(options, me, lines.join("\n"));
  });

  remote(program, "pressure", "show how near each scope is to its limits", "weir pressure").action(async (options) => {
    const items = await serviceOf(options).all("GET /v1/pressure");
    const columns = table(items, {
      SCOPE: ({ scope }) => scope,
      REQUESTS: ({ requests }) => percent(requests),
      CPU: ({ cpu }) => percent(cpu),
      BACKLOG: ({ backlog, unreachable }) => (unreachable ? "unreachable" : backlog),
    });
    show(options, items, columns);
  });

  remote(program, "queues", "count waiting and poisoned messages", "weir queues").action(async (options) => {
    const queues = await serviceOf(options).request("GET /v1/queues");
    const uncounted = (queues.unreachable ?? []).map(
      (name) => `\nThe account ${name} is unreachable, and not counted.`,
    );
    show(
      options,
      queues,
      `Waiting: ${queues.backlog}\nPoisoned in the last 24 hours: ${queues.poison}${uncounted.join("")}`,
    );
  });

  remote(program, "reseal", "seal every scope's secrets with the present master key", "weir reseal").action(
    async (options) => {
      const items = await serviceOf(options).all("POST /v1/reseal");
      show(options, items, table(items, { SCOPE: ({ scope }) => scope, SECRETS: ({ secrets }) => secrets }));
    },
  );

  const example = "weir clock advance P1D";
  const clock = command(program, "clock", "move the test clock of a local service", example);
  remote(clock, "advance <duration>", "move it forward; needs WEIR_TEST_CLOCK=1", example).action(
    async (advance, options) => {
      const moved = await serviceOf(options).request("POST /v1/dev/clock", { body: { advance } });
      show(options, moved, `It is now ${moved.now}.`);
    },
  );
}
