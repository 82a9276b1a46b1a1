// What a feature implements to add a function that workflows can `call`.
import type { z } from "zod";
import type { Json, JsonObject } from "../base/json.ts";
import type { BuiltInDefinition } from "../language/built-in.ts";
import type { Evaluator } from "../language/evaluator.ts";
import { mismatches } from "../language/reading/mismatches.ts";
import type { Behaviour, Place, Step } from "./behaviour.ts";
import type { BuiltInNeed } from "./exchange.ts";
import { fault } from "./fault.ts";

/**
 * A built-in runs in the sandbox, so it must be as pure as the interpreter. For anything else it calls `waitFor`, and
 * its feature does the work on the host and answers with an `outcome` input.
 */
export interface BuiltIn extends BuiltInDefinition, Behaviour<"built-in"> {
  /** The host stops working on this built-in's need when the instance faults, so `retry` begins the task again. */
  readonly isAbandonedOnFault?: true;
}

/** What the sandbox's entry gives to the code that reads and runs workflows. */
export interface Toolkit {
  evaluator: Evaluator;
  builtIns: readonly BuiltIn[];
}

/** Evaluates `with`, and faults if it does not fit the schema. An argument that is null counts as left out. */
export function argumentsOf<Schema extends z.ZodType>(
  { task, expressions }: Step<"built-in">,
  schema: Schema,
  htmlArguments: readonly string[] = [],
): z.output<Schema> {
  const filled = Object.entries(task.with).map(
    ([name, part]) => [name, htmlArguments.includes(name) ? expressions.html(part) : expressions.fill(part)] as const,
  );
  const given: Json = Object.fromEntries(filled.filter(([, value]) => value !== null));
  const [first] = mismatches(schema, given, "with");
  if (first === undefined) return schema.parse(given);
  const isNull = filled.some(([name, value]) => value === null && first.pointer === `with/${name}`);
  const message = isNull ? "This needs a value, but it came out as null." : first.message;
  throw fault("validation", `${first.pointer.replaceAll("/", ".")}: ${message}`);
}

/** Parks the task until the host answers, and gives the bookmark's id. The need is stored, so its shape must last. */
export function waitFor({ run, frame }: Place, need: { kind: string } & JsonObject): number {
  return run.park(frame, need as BuiltInNeed);
}
