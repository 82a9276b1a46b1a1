// Where each task of a workflow stands, and the path of names by which people and other versions know it.
import { extensionsOf, FINALLY, listsIn, type Program, type TaskNode } from "../../language/program.ts";

export interface Placed {
  node: TaskNode;
  /** Its index in its list. A function has 0. */
  slot: number;
  /** Such as `each/pay` or `guard/catch/tell`. */
  path: string;
}

/** A task can hold several lists, and a path names all but the first. */
const LIST_NAMES: Record<string, string> = { "/catch/do": "catch/", [FINALLY]: "finally/" };

export const SIDES = ["/before", "/after"];

export const suffixesOf = ({ lists }: Program, { kind, task, pointer }: TaskNode): string[] =>
  listsIn(kind, task).flatMap(([suffix]) => (lists.has(pointer + suffix) ? suffix : []));

export const functionsOf = ({ tasks }: Program): TaskNode[] =>
  [...tasks.values()].filter(({ pointer }) => /^\/use\/functions\/[^/]*$/.test(pointer));

/** Every task, by its pointer. */
export function outlineOf(program: Program): Map<string, Placed> {
  const outline = new Map<string, Placed>();
  function addList(nodes: readonly TaskNode[] | undefined, prefix: string): void {
    for (const [slot, node] of (nodes ?? []).entries()) {
      const path = prefix + node.name;
      outline.set(node.pointer, { node, slot, path });
      for (const suffix of suffixesOf(program, node))
        addList(program.lists.get(node.pointer + suffix), `${path}/${LIST_NAMES[suffix] ?? ""}`);
    }
  }
  addList(program.lists.get("/do"), "");
  for (const node of functionsOf(program)) addList([node], "functions/");
  for (const [pointer] of extensionsOf(program.workflow))
    for (const side of SIDES)
      addList(program.lists.get(pointer + side), `extensions/${extensionName(pointer)}${side}/`);
  return outline;
}

export const extensionName = (pointer: string) => pointer.slice(pointer.lastIndexOf("/") + 1);

/** The tasks with exactly this path, or else those whose path ends in it. */
export function findTasks(outline: ReadonlyMap<string, Placed>, path: string): Placed[] {
  const found = [...outline.values()].filter((each) => isAt(each, path));
  const exact = found.filter((each) => each.path === path);
  return exact.length > 0 ? exact : found;
}

export const isAt = (task: Placed, path: string) => task.path === path || task.path.endsWith(`/${path}`);
