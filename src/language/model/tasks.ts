import { z } from "zod";
import { MAX_PARALLEL } from "../sizes.ts";
import { authentication, authenticationMetadata, endpoint, resource } from "./endpoint.ts";
import { attributes, readMode, strategy } from "./events.ts";
import * as parts from "./parts.ts";

/** The author's own note. Lists are left out, so that an editor checks each list as one of tasks. */
const note = z.union([
  z.string(),
  z.number(),
  z.bigint().meta({ type: "integer" }),
  z.boolean(),
  z.null(),
  parts.jsonObject,
]);

/** Free-form, apart from the fields that Weir gives a meaning. */
const metadata = z.looseObject({ finally: z.union([parts.taskList, note]).optional(), labels: parts.labelRules });

const task = z.strictObject({
  if: z.string().optional(),
  input: parts.input.optional(),
  output: parts.output.optional(),
  export: parts.output.optional(),
  timeout: z.union([z.string(), parts.timeout]).optional(),
  then: z.string().optional(),
  metadata: metadata.optional(),
});

const call = task.extend({ call: z.string() });
const mapping = z.union([parts.runtimeExpression, parts.jsonObject]);

/** Any other value of `as` is the author's own note, as `metadata` allows. */
const callMetadata = metadata.extend({
  ...authenticationMetadata.shape,
  as: z.union([z.literal("file"), parts.json]).optional(),
});

const answer = { output: z.enum(["raw", "content", "response"]).optional(), redirect: z.boolean().optional() };

const script = z.strictObject({
  language: z.enum(["js", "javascript"]),
  stdin: parts.json.optional(),
  arguments: z.union([z.array(parts.json), parts.jsonObject]).optional(),
  environment: parts.jsonObject.optional(),
});

export const taskSchemas = {
  do: task.extend({ do: parts.taskList }),
  for: task.extend({
    for: z.strictObject({
      each: z.string().optional(),
      at: z.string().optional(),
      in: z.union([z.string(), z.array(parts.json)]),
    }),
    while: z.string().optional(),
    do: parts.taskList,
    metadata: metadata.extend({ parallel: z.int().min(1).max(MAX_PARALLEL).optional() }).optional(),
  }),
  fork: task.extend({ fork: z.strictObject({ branches: parts.taskList, compete: z.boolean().optional() }) }),
  try: task.extend({
    try: parts.taskList,
    catch: z.strictObject({
      errors: z.strictObject({ with: parts.errorFilter.optional() }).optional(),
      as: z.string().optional(),
      when: z.string().optional(),
      exceptWhen: z.string().optional(),
      retry: z.union([z.string(), parts.retryPolicy]).optional(),
      do: parts.taskList.optional(),
      then: z.string().optional(),
    }),
  }),
  set: task.extend({ set: mapping }),
  switch: task.extend({
    switch: z.array(z.record(z.string(), z.strictObject({ when: z.string().optional(), then: z.string() }))).min(1),
  }),
  raise: task.extend({ raise: z.strictObject({ error: z.union([z.string(), parts.error]) }) }),
  wait: task.extend({ wait: parts.duration, metadata: metadata.extend({ until: z.string().optional() }).optional() }),
  emit: task.extend({ emit: z.strictObject({ event: z.strictObject({ with: attributes }) }) }),
  listen: task.extend({
    listen: z.strictObject({ to: strategy, read: readMode.optional() }),
    foreach: z
      .strictObject({
        item: z.string().optional(),
        at: z.string().optional(),
        do: parts.taskList.optional(),
        output: parts.output.optional(),
        export: parts.output.optional(),
      })
      .optional(),
    metadata: metadata
      .extend({
        lookBack: parts
          .fixedDuration("Expected a duration of up to a day, such as PT10M.", (spanMs) => spanMs <= 86_400_000)
          .optional(),
      })
      .optional(),
  }),
  workflow: task.extend({
    run: z.strictObject({
      workflow: z.strictObject({
        namespace: z.string(),
        name: z.string(),
        version: z.string().optional(),
        input: parts.json.optional(),
      }),
      await: z.boolean().optional(),
      return: z.enum(["stdout", "none"]).optional(),
    }),
  }),
  script: task.extend({
    run: z.strictObject({
      script: z.union([script.extend({ code: z.string() }), script.extend({ source: resource })]),
      await: z.boolean().optional(),
      return: z.enum(["stdout", "stderr", "code", "all", "none"]).optional(),
    }),
  }),
  openapi: call.extend({
    metadata: callMetadata.optional(),
    with: z.strictObject({
      document: resource,
      operationId: z.string(),
      parameters: mapping.optional(),
      authentication: authentication.optional(),
      ...answer,
    }),
  }),
  http: call.extend({
    metadata: callMetadata.optional(),
    with: z.strictObject({
      method: z.string(),
      endpoint,
      headers: mapping.optional(),
      query: mapping.optional(),
      body: parts.json.optional(),
      ...answer,
    }),
  }),
  /** Each built-in has a schema of its own for `with`, which is applied when the meaning is checked. */
  "built-in": call.extend({ with: parts.jsonObject }),
  function: call.extend({ with: parts.jsonObject.optional() }),
};

export type TaskKind = keyof typeof taskSchemas;
export type Task<Kind extends TaskKind = TaskKind> = z.infer<(typeof taskSchemas)[Kind]>;
