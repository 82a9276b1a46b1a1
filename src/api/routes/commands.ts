import { z } from "zod";
import { nameOf } from "../../http/access.ts";
import { instanceView, showInstance } from "../../http/instance-views.ts";
import { INSTANCE, instanceParams } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import type { Action } from "../../kernel/execute/commands.ts";
import { ACTIONS } from "../../kernel/execute/commands.ts";
import type { Feature } from "../../kernel/feature/feature.ts";
import type { Kernel } from "../../kernel/kernel.ts";

interface Needs extends Pick<Kernel, "instances" | "commands"> {
  features: readonly Feature[];
}

/** `retry` takes more than a reason, and has its route in features/mending. */
const PLAIN_ACTIONS = ACTIONS.filter((action) => action !== "retry");

const COMMAND_SUMMARIES: Record<Exclude<Action, "retry">, string> = {
  suspend: "Stop new work until it is resumed",
  resume: "Go on from where it was suspended; 409 with Retry-After while there is no room",
  cancel: "Stop it in the ordinary way",
  terminate: "Stop it the hard way",
};

export const commandRoutes = (needs: Needs) =>
  PLAIN_ACTIONS.map((action) =>
    scopeRoute(
      {
        method: "post",
        path: `${INSTANCE}/${action}`,
        operationId: `${action}Instance`,
        summary: COMMAND_SUMMARIES[action],
        role: "admin",
        params: instanceParams,
        body: z.strictObject({ reason: z.string().max(1000).optional() }),
        answers: { 200: instanceView },
      },
      async ({ scope, caller, params, body, audit }) => {
        const instance = await needs.instances.update(scope, params.id, async (draft) => {
          await needs.commands.apply(draft, action, { by: nameOf(caller), ...body });
          draft.also.push(...audit.inScope());
        });
        return { status: 200, body: await showInstance(needs, scope.id, instance) };
      },
    ),
  );
