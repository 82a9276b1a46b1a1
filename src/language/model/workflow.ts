import { IANAZone } from "luxon";
import semver from "semver";
import { z } from "zod";
import { isCron } from "../cron.ts";
import { authenticationPolicy, tokenRequest } from "./endpoint.ts";
import { readMode, strategy } from "./events.ts";
import * as parts from "./parts.ts";

export const NAME_PATTERN = /^[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$/;

const name = z
  .string()
  .regex(NAME_PATTERN, "A name is up to 63 letters, digits and hyphens, with no hyphen at either end.");

const VERSION_RULE = "A version has three parts, such as 1.0.0, and up to 64 characters.";
const isVersion = (text: string) => text.length <= 64 && /^\d\S*$/.test(text) && semver.valid(text) !== null;
const version = z.string(VERSION_RULE).refine(isVersion, VERSION_RULE);

const named = <Part extends z.ZodType>(part: Part) => z.record(z.string(), part).optional();

export const secretName = z
  .string()
  .regex(/^[\w-][\w.-]{0,127}$/, "A secret's name is up to 128 letters, digits, dots, hyphens and underscores.");

export const documentMetadata = z.looseObject({
  timeZone: z.string().refine(IANAZone.isValidZone, "Expected an IANA time zone, such as Europe/Oslo.").optional(),
  perSubject: z.enum(["skip", "queue", "parallel"]).optional(),
  echoLoop: z.enum(["stop", "allow"]).optional(),
  retention: parts.fixedDuration("Expected a duration, such as P7D.").optional(),
});

const interval = parts
  .fixedDuration("Expected a duration of at least a second, such as PT15M.", (spanMs) => spanMs >= 1000)
  .optional();

export const schedule = z
  .strictObject({
    every: interval,
    after: interval,
    cron: z.string().max(200).refine(isCron, "Expected a cron expression, such as '30 2 * * *'.").optional(),
    on: strategy.optional(),
    read: readMode.optional(),
  })
  .refine(
    ({ every, after, cron, on }) =>
      [every, after, cron].filter(Boolean).length === 1 || (on && !(every ?? after ?? cron)),
    "A schedule has `on`, or one of `every`, `after` and `cron`, or both.",
  )
  .refine(({ on, read }) => on || !read, "`read` goes with `on`.");

const extension = z.strictObject({
  extend: z.enum(["all", "call", "composite", "emit", "for", "listen", "raise", "run", "set", "switch", "try", "wait"]),
  when: z.string().optional(),
  before: parts.taskList.optional(),
  after: parts.taskList.optional(),
});
export type Extension = z.infer<typeof extension>;

export const workflowSchema = z.strictObject({
  document: z.strictObject({
    dsl: version.refine(
      (text) => !isVersion(text) || text.startsWith("1.0."),
      "Weir runs version 1.0.x of the language.",
    ),
    namespace: name,
    name,
    version,
    title: z.string().optional(),
    summary: z.string().optional(),
    tags: parts.jsonObject.optional(),
    metadata: documentMetadata.extend({ tokenRequests: named(tokenRequest), labels: parts.labelRules }).optional(),
  }),
  input: parts.input.optional(),
  use: z
    .strictObject({
      authentications: named(authenticationPolicy),
      errors: named(parts.error),
      extensions: z.array(z.record(z.string(), extension)).optional(),
      secrets: z.array(secretName).max(100).optional(),
      functions: named(z.unknown()),
      retries: named(parts.retryPolicy),
      timeouts: named(parts.timeout),
    })
    .optional(),
  do: parts.taskList,
  timeout: z.union([z.string(), parts.timeout]).optional(),
  output: parts.output.optional(),
  schedule: schedule.optional(),
  evaluate: z.strictObject({ language: z.literal("jq").optional(), mode: z.literal("strict").optional() }).optional(),
});

export type Workflow = z.infer<typeof workflowSchema>;
