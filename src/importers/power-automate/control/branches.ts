// Scope, If and Switch.

import { objectIn } from "../../../base/json.ts";
import { at, piped } from "../../workflow/jq.ts";
import { Task } from "../../workflow/task.ts";
import { translateCondition } from "../expressions/condition.ts";
import { translateValue } from "../expressions/translate.ts";
import type { Container } from "./container.ts";
import { Names } from "./names.ts";
import { traitsOf } from "./step.ts";

export const scope: Container = ({ name, action, known }, parts) => {
  const block = parts.block(action.actions);
  known.implies = block.implies;
  return { ...traitsOf([block]), tasks: () => [new Task(name, { do: block.tasks() })] };
};

export const condition: Container = ({ name, action }, parts) => {
  const test = parts.expression((place) => translateCondition(action.expression, place), false);
  const [yes, no] = [parts.block(action.actions), parts.block(objectIn(action.else).actions)];
  function body() {
    if (no.actions.length === 0) return { if: test.text, do: yes.tasks() };
    if (yes.actions.length === 0) return { if: (test.opposite ?? piped(test, "not")).text, do: no.tasks() };
    const ifYes = new Task("ifYes", { if: test.text, do: yes.tasks(), then: "exit" });
    return { do: [ifYes, new Task("ifNo", { do: no.tasks() })] };
  }
  return { ...traitsOf([yes, no]), canFail: true, tasks: () => [new Task(name, body())] };
};

export const choice: Container = ({ name, action }, parts) => {
  const value = parts.expression((place) => translateValue(action.expression, place), null);
  const names = new Names(["continue", "exit", "end", "choose", "default"]);
  const cases = Object.entries(objectIn(action.cases)).map(([label, given]) => {
    const wanted = parts.expression((place) => translateValue(objectIn(given).case, place), null);
    return { label: names.take(label), when: `. == ${at("sum", wanted)}`, block: parts.block(objectIn(given).actions) };
  });
  const all = [...cases, { label: "default", when: undefined, block: parts.block(objectIn(action.default).actions) }];
  const filled = all.filter(({ block }) => block.actions.length > 0);
  const choose = new Task("choose", {
    input: { from: value.text },
    switch: all.map((each) => ({
      [each.label]: { when: each.when, then: filled.includes(each) ? each.label : "exit" },
    })),
  });
  const branches = () =>
    filled.map(
      (each) => new Task(each.label, { do: each.block.tasks(), then: each === filled.at(-1) ? undefined : "exit" }),
    );
  return {
    ...traitsOf(all.map(({ block }) => block)),
    canFail: true,
    tasks: () => [new Task(name, { do: [choose, ...branches()] })],
  };
};
