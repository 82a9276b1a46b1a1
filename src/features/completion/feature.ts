// Tells whoever started an instance that it has ended, so that they need not poll.

import { randomUUID } from "node:crypto";
import { fromJson, toJson } from "../../base/json.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { maskError, maskFor } from "../../kernel/instance/masking.ts";
import { summaryOf } from "../../kernel/instance/view.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ServiceFeature } from "../feature.ts";
import { dispatching } from "../mail/outbox.ts";
import { signingRow } from "../mail/signing.ts";
import { notifying } from "./fields.ts";
import { signingRoute } from "./routes.ts";

const ENDINGS = ["completed", "faulted", "cancelled", "terminated"];

export function completion({ rows, clock, instances }: Pick<Storage, "rows" | "clock"> & Pick<Kernel, "instances">) {
  async function bodyOf({ instance, scope, texts }: Draft): Promise<string> {
    const { id, status, workflow, subject, labels, endedAt } = summaryOf(instance);
    const unstored = instance.output && "hash" in instance.output ? texts[instance.output.hash] : undefined;
    const mask = maskFor(instance);
    const output = mask(unstored ? fromJson(unstored) : await instances.unpack(instance, instance.output));
    const error = instance.error ? maskError(mask, instance.error) : null;
    return toJson({ id, status, output, error, scope: scope.id, workflow, subject, labels, endedAt });
  }

  return {
    fields: notifying.shape,
    routes: () => [signingRoute({ rows, clock })],
    lastingSealedRows: [signingRow],

    /** The body is written now, since a retry or the end of retention may change the instance before it is sent. */
    async onCommit(_before, draft) {
      const { notify } = notifying.of(draft.instance);
      if (notify === undefined || !draft.milestones.some((each) => ENDINGS.includes(each))) return;
      const parcel = { kind: "webhook", id: randomUUID(), url: notify.url, body: await bodyOf(draft) } as const;
      draft.also.push(
        dispatching([parcel], draft.nowMs, { instance: draft.instance.id, owedBy: draft.instance.workflow.name }),
      );
    },
  } satisfies ServiceFeature;
}
