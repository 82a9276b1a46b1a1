// Foreach and Until.

import { objectIn, toJson } from "../../../base/json.ts";
import { MAX_PARALLEL } from "../../../language/sizes.ts";
import { at, type Jq, literal, operation, piped, term } from "../../workflow/jq.ts";
import { Task } from "../../workflow/task.ts";
import { translateCondition } from "../expressions/condition.ts";
import { translateValue } from "../expressions/translate.ts";
import { type Container, hasOption } from "./container.ts";
import { countOf, durationOf, secondsOf } from "./durations.ts";
import { isPath } from "./results.ts";
import { keepingError, type Loop, pathOf, raisingIfAny, Slot } from "./slot.ts";
import { type Traits, traitsOf, tryAround } from "./step.ts";
import type { Site } from "./surroundings.ts";

const LOGIC_APPS_WIDTH = 20;
const INTEGER = { type: "integer" } as const;

/** The loop's name as a jq variable. Weir's variables, and those inside expressions, are in lower case. */
function identifierOf({ name, flow }: Site): string {
  const word = name.replace(/\W+/g, "_");
  return flow.identifiers.take(/^[A-Z]/.test(word) ? word : `Loop_${word}`);
}

/** Without this, an action that is skipped would seem to have the result that it had in an earlier pass. */
function forgetting({ slots, pass }: Loop, { flow }: Site): Task[] {
  const stale = slots.filter(({ mayBeEmpty }) => mayBeEmpty).map(({ value }) => pathOf(value));
  if (pass || stale.length === 0) return [];
  return [
    new Task(flow.taskNames.free("forgetLastPass"), { set: {}, export: { as: `$context | del(${stale.join(", ")})` } }),
  ];
}

/** A failed pass does not stop the loop. Its error goes into the slot. */
const surviving = (tasks: Task[], { fatal }: Traits, error: Slot) =>
  tryAround(() => "pass", tasks, fatal, keepingError(error));

const thenRaising = (loop: Task, error: Slot, { flow }: Site) =>
  error.isKept ? [loop, raisingIfAny(flow.taskNames.take(`${loop.name}_failed`), error.value)] : [loop];

/** What the end of a pass does to `$context`. */
function closingOf({ gathered, index, pass, slots }: Loop): string[] {
  const lists = [...gathered].map(
    ([value, slot]) =>
      `${pathOf(slot.value)}[${index.text}] = ${isPath(term(value)) ? value : `(try (${value}) catch null)`}`,
  );
  return pass && slots.some(({ isKept }) => isKept) ? [...lists, `del(${pathOf(pass)})`] : lists;
}

export const foreach: Container = (site, parts) => {
  const { name, action, flow, loops, known } = site;
  const list = parts.expression((place) => translateValue(action.foreach, place), []);
  const usual = flow.source.product === "logic-apps" ? LOGIC_APPS_WIDTH : 1;
  const repetitions = objectIn(objectIn(action.runtimeConfiguration).concurrency).repetitions ?? usual;
  const wanted = Number(
    parts.expression((place) => countOf(repetitions, "concurrency", place), 1).constant?.value ?? usual,
  );
  // A Foreach inside another always runs one pass at a time.
  const width = hasOption(action, "Sequential") || loops.some(({ item }) => item) ? 1 : Math.min(wanted, MAX_PARALLEL);
  const each = identifierOf(site);
  const index = flow.identifiers.take(`${each}_index`);
  const loop: Loop = {
    name,
    item: term(`$${each}`, list.shape?.type === "list" ? list.shape.item : undefined),
    index: term(`$${index}`, INTEGER),
    pass: width > 1 ? term(`$context["${each} #\\($${index})"]`) : undefined,
    slots: [],
    gathered: new Map(),
  };
  known.loop = loop;
  const block = parts.block(action.actions, { loops: [...loops, loop] });

  function tasks(): Task[] {
    const error = new Slot(flow.keys.take(`${name}_error`), loops);
    const inner = block.tasks();
    let body = [...forgetting(loop, site), ...inner];
    const closing = closingOf(loop);
    // If the run fails either way, and the other passes leave no trace, nobody can tell that they were left out.
    if (block.canFail && (block.hasEffects || site.isHandled)) body = [surviving(body, block, error)];
    else if (closing.length > 0) body = [new Task("pass", { do: body })];
    if (body[0] && closing.length > 0) body[0].body.export = { as: ["$context", ...closing].join(" | ") };
    // A parallel loop collects the outputs of its passes, which nothing reads.
    if (body[0] && loop.pass && (error.isKept || closing.length > 0)) body[0].body.output = { as: "null" };
    const task = new Task(name, {
      for: { each, at: toJson(body).includes(loop.index.text) ? index : undefined, in: list.text },
      metadata: loop.pass && { parallel: width },
      do: body,
    });
    return thenRaising(task, error, site);
  }
  return { ...traitsOf([block]), canFail: true, tasks };
};

export const until: Container = (site, parts) => {
  const { name, action, flow, known } = site;
  const { count: givenCount, timeout } = objectIn(action.limit);
  const count = parts.expression((place) => countOf(givenCount ?? 60, "count", place), 60);
  const seconds = secondsOf(parts.expression((place) => durationOf(timeout ?? "PT1H", "timeout", place), "PT1H"));
  const each = flow.identifiers.take(`${identifierOf(site)}_index`);
  const index = term(`$${each}`, INTEGER);
  const loop: Loop = { name, index, slots: [], gathered: new Map() };
  const loops = [...site.loops, loop];
  known.loop = loop;
  const stopsAtFailure = hasOption(action, "FailWhenIterationFailed");
  const block = parts.block(action.actions, { loops, isHandled: site.isHandled || !stopsAtFailure });
  known.implies = block.implies;
  // Weir tests `while` before a pass, where the flow tested its condition after the pass before.
  loop.index = operation(index, "-", literal(1), INTEGER);
  const isDone = parts.expression((place) => translateCondition(action.expression, place), true, { loops });
  loop.index = index;

  const inTime = `now - $task.startedAt.epoch.seconds < ${at("sum", seconds)}`;
  const failsAtLimit = hasOption(action, "FailWhenLimitsReached");
  const mayGoOn = failsAtLimit
    ? `(${index.text} < ${at("sum", count)} and ${inTime} or error("The loop reached its limit."))`
    : inTime;
  const passes: Jq = failsAtLimit ? operation(count, "+", literal(1)) : count;

  function tasks(): Task[] {
    // It is emptied before each pass, since only the last pass decides whether the loop fails.
    const error = new Slot(flow.keys.take(`${name}_error`), loops);
    const inner = block.tasks();
    const body = block.canFail && !stopsAtFailure ? [surviving(inner, block, error)] : inner;
    const task = new Task(name, {
      for: { each, in: `[range(${passes.text})]` },
      while: `${index.text} == 0 or ${at("and", isDone.opposite ?? piped(isDone, "not"))} and ${mayGoOn}`,
      do: [...forgetting(loop, site), ...body],
    });
    return thenRaising(task, error, site);
  }
  return { ...traitsOf([block]), canFail: true, tasks };
};
