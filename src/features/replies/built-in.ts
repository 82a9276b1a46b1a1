// `call: respond`, as far as it runs in the sandbox. It hands the reply to the host, and passes its input on at once.
import { type Json, objectIn } from "../../base/json.ts";
import { argumentsOf, type BuiltIn } from "../../engine/built-in.ts";
import type { Opening } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import { withinSize } from "../../engine/values.ts";
import { nameProblem, replyProblem, respondArguments } from "./arguments.ts";

const KIND = "reply";
/** Set in the machine's data by the first `respond`, which is the only one that counts. */
const HAS_REPLIED = "replied";

export interface ReplyOpening extends Opening {
  kind: typeof KIND;
  reply: { status: number; headers: Record<string, string>; body?: Json };
}

export const isReplyOpening = (opening: Opening): opening is ReplyOpening => opening.kind === KIND;

export const respond: BuiltIn = {
  name: "respond",
  description: "Answers the request that started the workflow through a hook.",
  arguments: respondArguments,

  check(site, { headers }) {
    for (const name of Object.keys(objectIn(headers))) {
      const problem = nameProblem(name);
      if (problem) site.at("headers", name).fail(problem);
    }
  },

  begin(step) {
    const { run, frame, input } = step;
    const given = argumentsOf(step, respondArguments);
    const problem = replyProblem(given);
    if (problem) throw fault("validation", problem);
    const { status = 200, body = "" } = given;
    withinSize(body, "The reply's body");
    const headers = Object.entries(given.headers ?? {}).flatMap(([name, value]) =>
      value === null ? [] : [[name.toLowerCase(), String(value)]],
    );
    const reply = { status, headers: Object.fromEntries(headers), body: body === "" ? undefined : body };
    const isFirst = run.machine.data[HAS_REPLIED] === undefined;
    const opening: ReplyOpening = { kind: KIND, reply };
    if (isFirst) run.openings.push(opening);
    run.machine.data[HAS_REPLIED] = true;
    run.record(isFirst ? "reply.given" : "reply.ignored", frame, { status });
    run.finish(frame, input);
  },
};
