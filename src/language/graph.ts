// A workflow as a graph of tasks, marked with the path that an instance has taken.
import { z } from "zod";
import { keyOf, type Program, type TaskNode } from "./program.ts";
import { OUTCOMES, Path, TASK_STATES, type Trail } from "./trail.ts";
import { casesOf, destinationOf, directiveOf, listBehind, onlyRetries, type WayIn, type WayOut } from "./ways.ts";

export const graph = z.object({
  nodes: z.array(
    z.object({
      pointer: z.string(),
      name: z.string(),
      kind: z.string(),
      state: z
        .enum(TASK_STATES)
        .optional()
        .describe("`started` while a pass is open, or else how the last pass that ran ended. `skipped` if none ran."),
      outcomes: z.array(z.enum(OUTCOMES)).describe("Each way in which a pass through the task has ended."),
    }),
  ),
  /** "start" and "end" are not among the nodes. */
  edges: z.array(z.object({ from: z.string(), to: z.string(), label: z.string().optional(), isTaken: z.boolean() })),
});
export type Graph = z.infer<typeof graph>;

/** Where an edge ends. One that leads out of other tasks on its way is taken only if the instance left those too. */
interface Target {
  to: string;
  isReached: boolean;
}

/** Where `exit` and `end` lead from the tasks of one list. */
type Exits = Record<"exit" | "end", Target>;

const only = (isTrue: boolean, { to, isReached }: Target): Target => ({ to, isReached: isTrue && isReached });

/** `open` are the pointers of the tasks that are under way. */
export function graphOf(
  program: Program,
  trail: Trail,
  isCompleted: boolean,
  open: ReadonlySet<string> = new Set(),
): Graph {
  const result: Graph = { nodes: [], edges: [] };
  const path = new Path(program, trail);
  const at = (node: TaskNode): Target => ({ to: node.pointer, isReached: path.stateOf(node) !== undefined });
  const link = (from: string, { to, isReached }: Target, label?: string) =>
    result.edges.push({ from, to, label, isTaken: isReached });

  /** Gives the list's first task, or what follows the list if it has none. */
  function addList(pointer: string, exits: Exits): Target {
    const nodes = program.lists.get(pointer) ?? [];
    for (const node of nodes) addTask(node, exits);
    return nodes[0] ? at(nodes[0]) : exits.exit;
  }

  function addTask(node: TaskNode, exits: Exits): void {
    const { pointer, name, task } = node;
    result.nodes.push({
      pointer,
      name,
      kind: "call" in task ? task.call : (keyOf(node) ?? ""),
      state: open.has(pointer) ? "started" : path.stateOf(node),
      outcomes: OUTCOMES.filter((outcome) => path.has(node, outcome)),
    });
    const following = (directive: string): Target => {
      const destination = destinationOf(program, node, directive);
      const sibling = program.tasks.get(destination);
      return sibling ? at(sibling) : exits[destination as keyof Exits];
    };
    const out = (way: WayOut) => only(path.has(node, way), following(directiveOf(node, way)));
    const hasOwnEdge = addInside(node, out, exits.end);

    const cases = casesOf(node);
    for (const { name, then } of cases) link(pointer, only(path.hasCase(node, name), following(then)), name);
    for (const then of path.unclearTurnsOf(node)) link(pointer, following(then));
    const own = out("own");
    const skips = [out("past"), out("unmet")].filter(({ isReached }) => isReached);
    const skippedTo = new Set(skips.map(({ to }) => to));
    if (hasOwnEdge && cases.every(({ when }) => when !== undefined))
      link(pointer, { to: own.to, isReached: skippedTo.delete(own.to) || own.isReached });
    for (const to of skippedTo) link(pointer, { to, isReached: true }, "skipped");
  }

  /** Adds the lists that a task holds. False if they lead on to what follows it, so that it needs no edge there. */
  function addInside(node: TaskNode, out: (way: WayOut) => Target, end: Target): boolean {
    const { kind, pointer } = node;
    const enter = (way: WayIn, exits: Exits, label?: string) => {
      const list = listBehind(node, way);
      const first = addList(list, exits);
      // A list with no tasks is passed as soon as the way out of its task is taken.
      const isPassage = exits.exit !== back && !program.lists.get(list)?.length;
      link(pointer, only(isPassage || path.has(node, way), first), label);
    };
    const back = at(node);
    const body = program.lists.get(listBehind(node, "body"));
    const branches = kind === "fork" ? (body ?? []) : [];
    if (kind === "do" || kind === "try") enter("body", { exit: out("own"), end });
    else if (body && kind !== "fork") enter("body", { exit: back, end }, "each");
    if (node.kind === "try") {
      const again = only(path.has(node, "retry"), body?.[0] ? at(body[0]) : back);
      if (!onlyRetries(node)) enter("catch", { exit: out("caught"), end }, "catch");
      if (node.task.catch.retry !== undefined) link(pointer, again, onlyRetries(node) ? "catch" : "retry");
    }
    for (const branch of branches) {
      addTask(branch, { exit: out("own"), end });
      link(pointer, only(path.has(node, "body"), at(branch)));
    }
    // Inside a `finally`, `end` ends only that list.
    if (program.lists.has(listBehind(node, "finally"))) enter("finally", { exit: back, end: back }, "finally");
    return kind !== "do" && kind !== "try" && branches.length === 0;
  }

  const end = { to: "end", isReached: isCompleted };
  link("start", only(!path.beganElsewhere, addList("/do", { exit: end, end })));
  return result;
}
