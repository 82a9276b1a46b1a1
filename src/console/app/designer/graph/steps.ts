// The steps of a definition, and the lists that hold them. A step's path is its list's, its index and its name.
import { type Json, objectIn, pointerTo } from "../../../../base/json.ts";
import { type Path, valueAt } from "../document/paths.ts";
import { kindOf } from "../steps/catalogue.ts";

export interface Step {
  list: Path;
  index: number;
  name: string;
  path: Path;
  task: Json | undefined;
}

/** A place for a step: before the one that has this index. */
export interface Gap {
  list: Path;
  index: number;
}

export const idOf = (path: Path) => pointerTo("", ...path);

/** The branches of a fork run side by side, and cannot jump to each other. */
export const isBranches = (list: Path) => list.at(-1) === "branches";

export function stepsIn(definition: Json | undefined, list: Path): Step[] {
  const items = valueAt(definition, list);
  return (Array.isArray(items) ? items : []).map((item, index) => {
    const [name = "", task] = Object.entries(objectIn(item))[0] ?? [];
    return { list, index, name, path: [...list, index, name], task };
  });
}

/** The lists inside a step that the diagram shows. */
export function listsOf({ path, task }: Pick<Step, "path" | "task">): { list: Path; label: string }[] {
  const kind = kindOf(task);
  const own = kind.id === "listen" && valueAt(task, ["foreach"]) === undefined ? [] : kind.lists;
  const last = Array.isArray(valueAt(task, ["metadata", "finally"])) ? [["metadata", "finally"]] : [];
  const lists = [...own, ...last.map((path) => ({ path, label: "Always afterwards" }))];
  return lists.map((each) => ({ list: [...path, ...each.path], label: each.label }));
}

export const allSteps = (definition: Json | undefined, list: Path = ["do"]): Step[] =>
  stepsIn(definition, list).flatMap((step) => [
    step,
    ...listsOf(step).flatMap(({ list }) => allSteps(definition, list)),
  ]);

/** The other way round from `idOf`. An index is given as text. */
export const pathAt = (pointer: string): Path =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Follows a step that an undo or an edit of the YAML has shifted. */
export function stillThere(definition: Json | undefined, path: Path | undefined): Path | undefined {
  if (path === undefined || valueAt(definition, path) !== undefined) return path;
  const namesakes = allSteps(definition).filter(({ name }) => name === path.at(-1));
  return namesakes.length === 1 ? namesakes[0]?.path : undefined;
}
