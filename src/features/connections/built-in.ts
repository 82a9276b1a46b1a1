// Makes each function of a connector a built-in, which plays its operation's dialog in the sandbox.

import { type JsonObject, own } from "../../base/json.ts";
import { type Step, takeOutcome } from "../../engine/behaviour.ts";
import { argumentsOf, type BuiltIn, waitFor } from "../../engine/built-in.ts";
import { type BuiltInNeed, isNeedOf, type Need } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import type { Answered } from "../../engine/http/fetching.ts";
import { openKey, settleKey } from "../../engine/http/idempotency.ts";
import type { Run } from "../../engine/run.ts";
import { embeddedJq } from "../../language/expression.ts";
import { quoted, suggestion } from "../../language/reading/findings.ts";
import { functionArguments } from "./arguments.ts";
import type { Connector, KnownConnection, Operation } from "./connector.ts";
import { Dialog } from "./dialog.ts";
import type { Awaited, Setting } from "./turn.ts";

type Given = JsonObject & { connection: string; operation: string };

const KIND = "operation";

/** A trial has no connection, so it is asked for the whole operation's result. No instance stores this need. */
export type OperationNeed = BuiltInNeed<typeof KIND> & { call: string; arguments: JsonObject };

export const isOperationNeed = (need: Need): need is OperationNeed => isNeedOf(KIND, need);

/** What the host must add to `Situation.facts` for these built-ins. */
export const connectionFacts = (connections: readonly KnownConnection[]) => ({ connections }) as object as JsonObject;

function connectionOf({ situation }: Run, kind: string, name: string): KnownConnection {
  const all = (situation.facts?.connections ?? []) as object as KnownConnection[];
  const usable = all.filter((each) => each.kind === kind);
  const found = usable.find((each) => each.name === name);
  if (found) return found;
  const names = usable.map((each) => each.name);
  const advice = suggestion(name, names) || " Set one with `weir connections set`.";
  throw fault("configuration", `The scope has no ${kind} connection ${quoted(name)}.${advice}`);
}

function play({ run, frame }: Step<"built-in">, connector: Connector, operations: Record<string, Operation>): void {
  const given = frame.data.arguments as Given;
  const operation = own(operations, given.operation);
  if (operation === undefined) throw new Error(`This build has no operation ${given.operation}`);
  const { nowMs, instance } = run.situation;
  const setting: Setting<JsonObject> = {
    connector,
    connection: connectionOf(run, connector.kind, given.connection),
    operation: given.operation,
    nowMs,
    task: { workflow: run.program.workflow.document.name, instance: instance.id, attempt: openKey(run, frame) },
    remember: (key, untilMs, response) => run.cause({ kind: "remember", key, untilMs, response }),
  };
  const turn = Dialog.play(setting, frame.data, (dialog) => operation.run(dialog, given as never));
  if (turn.kind === "done") {
    settleKey(run, frame);
    Dialog.startAfresh(frame.data);
    run.finish(frame, turn.value);
  } else if (turn.kind === "wait") {
    run.park(frame, { kind: "timer", atMs: turn.untilMs });
  } else {
    frame.data.awaited = turn.awaited;
    run.park(frame, { kind: "request", request: turn.request, cacheKey: turn.cacheKey });
  }
}

function builtInFor(connector: Connector, name: string, operations: Record<string, Operation>): BuiltIn {
  const schema = functionArguments(operations);
  return {
    name,
    description: `Runs one of the ${name} operations through a connection.`,
    arguments: schema,
    htmlArguments: connector.htmlArguments,
    advisedAs: "http",
    asksAgainOnRetry: true,

    check(site, { connection, operation }) {
      site.at("connection").refersTo("connection", connection);
      if (embeddedJq(String(operation)) !== undefined)
        site.at("operation").fail("Write the operation's name out, so that its arguments can be checked.");
    },

    begin(step) {
      const { run, frame } = step;
      const given = argumentsOf(step, schema, connector.htmlArguments) as Given;
      if (run.situation.isTrial) return void waitFor(step, { kind: KIND, call: name, arguments: given });
      // Only `retry` begins a task twice. Somebody has then looked into the fault, and may have mended its cause.
      if (frame.data.arguments !== undefined) {
        settleKey(run, frame);
        Dialog.startAfresh(frame.data);
      }
      frame.data.arguments = given;
      play(step, connector, operations);
    },

    resume(step) {
      if (step.run.situation.isTrial) return step.run.finish(step.frame, takeOutcome(step.frame));
      const { data } = step.frame;
      const answer = data.answer as (JsonObject & Answered) | undefined;
      delete data.answer;
      if (answer) Dialog.take(data, data.awaited as Awaited, answer.result, answer.isCached);
      play(step, connector, operations);
    },
  };
}

export const builtInsOf = (connector: Connector): BuiltIn[] =>
  Object.entries(connector.functions).map(([name, operations]) => builtInFor(connector, name, operations));
