import { z } from "zod";
import { openTasksIn } from "../../engine/cancelling.ts";
import { notifyAddition, notifyOption } from "../../features/completion/fields.ts";
import { anyJson, preferredWaitMs, requireValueSize } from "../../http/input.ts";
import { instanceView, showInstance } from "../../http/instance-views.ts";
import { INSTANCE, instanceParams, versionText, WORKFLOW, workflowName } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { awaitRest } from "../../kernel/commit/watch.ts";
import { startInstance } from "../../kernel/execute/start.ts";
import type { Feature } from "../../kernel/feature/feature.ts";
import { instanceId } from "../../kernel/instance/record.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { MAX_SUBJECT_LENGTH } from "../../language/cloud-event.ts";
import { graph, graphOf } from "../../language/graph.ts";
import { givenLabels } from "../../language/labels.ts";
import type { Storage } from "../../storage/storage.ts";
import type { Workflows } from "../../tenancy/workflows.ts";
import { alone } from "../../tenancy/workflows.ts";
import { historyRoute } from "./history.ts";

const subject = z.string().max(MAX_SUBJECT_LENGTH);

interface Needs
  extends Pick<Storage, "rows" | "clock">,
    Pick<Kernel, "instances" | "committer" | "executor" | "programs"> {
  workflows: Workflows;
  features: readonly Feature[];
  stopping: AbortSignal;
}

export const instanceRoutes = (needs: Needs) => [
  scopeRoute(
    {
      method: "post",
      path: `${WORKFLOW}/instances`,
      operationId: "startInstance",
      summary: "Start an instance; with an id, repeating the request is safe",
      role: "member",
      waits: true,
      params: z.object({ name: workflowName }),
      body: z.strictObject({
        id: instanceId.optional(),
        input: anyJson.optional(),
        version: versionText.optional(),
        subject: subject.optional(),
        labels: givenLabels.optional(),
        notify: notifyOption.optional(),
      }),
      answers: { 200: instanceView, 201: instanceView },
    },
    async ({ request, scope, params, body }) => {
      requireValueSize(body.input ?? null, "The input");
      const waitMs = preferredWaitMs(request);
      const untilRealMs = Date.now() + waitMs;
      const workflow = await needs.workflows.startable(scope, params.name, body.version);
      const start = { addition: body.notify && notifyAddition(body.notify), ...body };
      const { instance, isNew } = await startInstance(needs, scope, workflow, start, waitMs);
      return {
        status: isNew ? 201 : 200,
        body: await showInstance(needs, scope.id, await awaitRest(needs, scope.id, instance, untilRealMs)),
        location: `/v1/scopes/${scope.id}/instances/${instance.id}`,
      };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: INSTANCE,
      operationId: "getInstance",
      summary: "An instance; 410 once it is cleaned up",
      role: "reader",
      waits: true,
      params: instanceParams,
      answers: { 200: instanceView },
    },
    async ({ request, scope, params: { id } }) => {
      const untilRealMs = Date.now() + preferredWaitMs(request);
      const instance = await needs.instances.get(scope.id, id);
      return {
        status: 200,
        body: await showInstance(needs, scope.id, await awaitRest(needs, scope.id, instance, untilRealMs)),
      };
    },
  ),

  historyRoute(needs),

  scopeRoute(
    {
      method: "get",
      path: `${INSTANCE}/graph`,
      operationId: "getGraph",
      summary: "The instance's workflow as a graph, with the path taken",
      role: "reader",
      params: instanceParams,
      answers: { 200: graph },
    },
    async ({ scope, params: { id } }) => {
      const { workflow, trail, status, machine, isStandIn } = await needs.instances.get(scope.id, id);
      // A stand-in knows its version, but not the hash of that version's definition.
      const { definition } = isStandIn
        ? await needs.workflows.version(alone(workflow.inheritedFrom ?? scope.id), workflow.name, workflow.version)
        : workflow;
      const program = await needs.programs.get(scope.id, definition);
      // A cancelled child keeps its frames, in case its parent is retried.
      const isStopped = status === "cancelled" || status === "terminated";
      const open = machine && !isStopped ? openTasksIn(program, machine.frames) : undefined;
      return { status: 200, body: graphOf(program, trail, status === "completed", open) };
    },
  ),
];
