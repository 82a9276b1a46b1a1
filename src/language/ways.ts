// The ways that lead into and out of a task, as its definition gives them.
import { FINALLY, type Program, type TaskNode } from "./program.ts";

/** The ways into the tasks that a task holds. `retry` is another attempt of a `try`. */
export const WAYS_IN = ["body", "catch", "retry", "finally"] as const;
export type WayIn = (typeof WAYS_IN)[number];

/**
 * The ways out of a task, besides the cases of a `switch`. `own` is its `then`, and so is `past`, for a task that got
 * its output without doing its work. `unmet` follows a false `if`, and `caught` an error that a `try` has dealt with.
 */
export const WAYS_OUT = ["own", "past", "unmet", "caught"] as const;
export type WayOut = (typeof WAYS_OUT)[number];

const BODIES: Partial<Record<TaskNode["kind"], string>> = {
  do: "/do",
  for: "/do",
  fork: "/fork/branches",
  listen: "/foreach/do",
  try: "/try",
};

/** The pointer of the list that a way leads into. The program need not have such a list. */
export function listBehind({ kind, pointer }: TaskNode, way: WayIn): string {
  if (way === "finally") return pointer + FINALLY;
  return pointer + (way === "catch" ? "/catch/do" : (BODIES[kind] ?? "/do"));
}

/** The way by which a task opens this list or branch. A function that it calls, or an extension, lies behind none. */
export function wayInto(node: TaskNode, pointer: string): WayIn | undefined {
  return WAYS_IN.find((way) => `${pointer}/`.startsWith(`${listBehind(node, way)}/`));
}

/** The `then` that a way out follows. */
export function directiveOf(node: TaskNode, way: WayOut): string {
  if (way === "unmet") return "continue";
  return (way === "caught" && node.kind === "try" ? node.task.catch.then : undefined) ?? node.task.then ?? "continue";
}

export function casesOf(node: TaskNode): { name: string; when?: string; then: string }[] {
  if (node.kind !== "switch") return [];
  return node.task.switch.flatMap((named) => Object.entries(named).map(([name, each]) => ({ name, ...each })));
}

/** Once such a `catch` has no attempt left, it passes the error on. */
export const onlyRetries = ({ task }: TaskNode<"try">) =>
  task.catch.retry !== undefined && task.catch.do === undefined && task.catch.then === undefined;

/** Where a task's `then` leads: the pointer of a task in the same list, "exit" for out of the list, or "end". */
export function destinationOf({ lists }: Program, { pointer }: TaskNode, directive: string): string {
  if (directive === "exit" || directive === "end") return directive;
  const [, list = "", index] = /^(.*)\/(\d+)\/[^/]*$/.exec(pointer) ?? [];
  const siblings = list.endsWith("/fork/branches") ? [] : (lists.get(list) ?? []);
  const found =
    directive === "continue" ? siblings[Number(index) + 1] : siblings.find(({ name }) => name === directive);
  return found?.pointer ?? "exit";
}
