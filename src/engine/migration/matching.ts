// Which task of the new version stands for each task of the old one: the one with the same name in the same list.
import { pointerTo } from "../../base/json.ts";
import { extensionsOf, FINALLY, type Program, type TaskNode } from "../../language/program.ts";
import { quoted, suggestion } from "../../language/reading/findings.ts";
import { extensionName, findTasks, functionsOf, isAt, outlineOf, type Placed, SIDES, suffixesOf } from "./outline.ts";

/** Why an instance cannot move. `pointer` leads to a task of the old version, or to a field of the request. */
export interface Misfit {
  pointer: string;
  message: string;
}

export class Matching {
  readonly from: Program;
  readonly to: Program;
  /** What is wrong with the mapping itself. */
  readonly mistakes: Misfit[] = [];
  readonly #before: Map<string, Placed>;
  readonly #after: Map<string, Placed>;
  /** What the mapping says of a task, by its old pointer. */
  readonly #renamed = new Map<string, string>();
  /** The new pointer of each task, list and extension that has one. */
  readonly #pointers = new Map([["", ""]]);
  readonly #sources = new Map<string, Placed>();

  constructor(from: Program, to: Program, mapping: Record<string, string> = {}) {
    this.from = from;
    this.to = to;
    this.#before = outlineOf(from);
    this.#after = outlineOf(to);
    for (const [name, renamed] of Object.entries(mapping)) this.#readMapping(name, renamed);
    this.#matchLists("/do", "/do");
    this.#matchTasks(functionsOf(from), functionsOf(to));
    const free = new Set(extensionsOf(to.workflow).map(([pointer]) => pointer));
    for (const [pointer] of extensionsOf(from.workflow)) {
      const found = [...free].find((each) => extensionName(each) === extensionName(pointer));
      if (found === undefined) continue;
      free.delete(found);
      this.#pointers.set(pointer, found);
      for (const side of SIDES) this.#matchLists(pointer + side, found + side);
    }
  }

  /** Such as "version 1.1.0". */
  get target(): string {
    return `version ${this.to.workflow.document.version}`;
  }

  /** The new pointer of a task, a list or an extension. */
  pointerOf(old: string): string | undefined {
    return this.#pointers.get(old);
  }

  /** The task of the new version that stands for the one at this pointer. */
  taskFor(old: string | undefined): Placed | undefined {
    return old === undefined ? undefined : this.#after.get(this.#pointers.get(old) ?? "");
  }

  /** The task of the old version for which the one at this pointer stands. */
  sourceOf(pointer: string): Placed | undefined {
    return this.#sources.get(pointer);
  }

  oldPath(pointer: string): string {
    return this.#before.get(pointer)?.path ?? "";
  }

  newPath(pointer: string): string {
    return this.#after.get(pointer)?.path ?? "";
  }

  /** The tasks that have an old task's name, but in another list, and stand for no other old task. */
  namesakesOf({ pointer, name }: TaskNode): Placed[] {
    const wanted = this.#renamed.get(pointer) ?? name;
    return [...this.#after.values()].filter((each) => isAt(each, wanted) && !this.#sources.has(each.node.pointer));
  }

  #readMapping(name: string, renamed: string): void {
    const found = findTasks(this.#before, name);
    const [first] = found;
    const fail = (message: string) => this.mistakes.push({ pointer: pointerTo("/mapping", name), message });
    const lacks = (version: string, outline: Map<string, Placed>, wanted: string) => {
      const names = [...outline.values()].map(({ node }) => node.name);
      fail(`The mapping names ${quoted(wanted)}, but ${version} has no such task.${suggestion(wanted, names)}`);
    };
    if (findTasks(this.#after, renamed).length === 0) lacks(this.target, this.#after, renamed);
    else if (found.length > 1)
      fail(`${quoted(name)} in the mapping could be ${found.map(({ path }) => quoted(path)).join(" or ")}. Say which.`);
    else if (first && this.#renamed.has(first.node.pointer)) fail(`The mapping names ${quoted(first.path)} twice.`);
    else if (first) this.#renamed.set(first.node.pointer, renamed);
    else lacks(`version ${this.from.workflow.document.version}`, this.#before, name);
  }

  #matchLists(old: string, fresh: string): void {
    const [before, after] = [this.from.lists.get(old), this.to.lists.get(fresh)];
    if (before === undefined || after === undefined) return;
    this.#pointers.set(old, fresh);
    this.#matchTasks(before, after);
  }

  /** The mapping is served first, so a task that it renames takes the place of one that only has the same name. */
  #matchTasks(before: readonly TaskNode[], after: readonly TaskNode[]): void {
    const placed = after.flatMap(({ pointer }) => this.#after.get(pointer) ?? []);
    for (const old of before) {
      const renamed = this.#renamed.get(old.pointer);
      const found = renamed === undefined ? undefined : placed.find((each) => isAt(each, renamed));
      if (found === undefined) continue;
      const rival = this.#sources.get(found.node.pointer);
      if (rival === undefined) this.#match(old, found.node);
      else
        this.mistakes.push({
          pointer: "/mapping",
          message: `The mapping gives ${quoted(found.path)} for both ${quoted(rival.node.name)} and ${quoted(old.name)}.`,
        });
    }
    const free = new Map(after.flatMap((node) => (this.#sources.has(node.pointer) ? [] : [[node.name, node]])));
    for (const old of before) {
      const found = this.#renamed.has(old.pointer) ? undefined : free.get(old.name);
      if (found) this.#match(old, found);
    }
  }

  #match(old: TaskNode, fresh: TaskNode): void {
    const source = this.#before.get(old.pointer);
    if (source) this.#sources.set(fresh.pointer, source);
    this.#pointers.set(old.pointer, fresh.pointer);
    for (const suffix of suffixesOf(this.from, old))
      if (old.kind === fresh.kind || suffix === FINALLY) this.#matchLists(old.pointer + suffix, fresh.pointer + suffix);
  }
}
