// Changes a value without touching the original. Only the lists and objects on the way to a change are copied.

import { isObject, type Json, type JsonObject } from "../../../base/json.ts";
import type { Key } from "../syntax/tree.ts";
import { askJq, fail } from "./ask-jq.ts";
import { deeper, nest, paidFor, spend } from "./attempt.ts";
import { add, addFields, copyOf } from "./operators.ts";
import { index, isIterable, setField, valueAt } from "./values.ts";

export type Path = readonly Key[];

export const keyOf = (key: Json): Key => (typeof key === "string" || Number.isInteger(key) ? (key as Key) : askJq());

export const pathOf = (path: Json): Path => (Array.isArray(path) ? paidFor(path).map(keyOf) : askJq());

export class Draft {
  value: Json;
  /** The copies that only this draft holds. It changes them in place, so that many changes cost one copy. */
  readonly #copies = new Set<Json>();

  constructor(value: Json) {
    this.value = value;
  }

  get(path: Path): Json {
    const found = valueAt(this.value, path);
    // The caller may keep it, so nothing may be changed in place any more.
    if (this.#copies.has(found)) this.#copies.clear();
    return found;
  }

  set(path: Path, value: Json): void {
    this.value = this.#with(this.value, path, 0, value);
  }

  /** `path += addend`. */
  add(path: Path, addend: Json): void {
    const old = valueAt(this.value, path);
    const isOwn = this.#copies.has(old);
    if (isOwn && Array.isArray(old) && Array.isArray(addend)) {
      for (const item of paidFor(addend)) old.push(item);
    } else if (isOwn && isObject(old) && isObject(addend)) {
      addFields(old, addend);
    } else {
      const sum = add(old, addend);
      if (isIterable(old) && isIterable(addend)) this.#copies.add(sum);
      this.set(path, sum);
    }
  }

  #with(target: Json, path: Path, level: number, value: Json): Json {
    const key = path[level];
    if (key === undefined) return value;
    const child = this.#with(index(target, key), path, deeper(level), value);
    const holder = this.#own(target ?? (typeof key === "string" ? {} : []));
    if (Array.isArray(holder)) setItem(holder, Number(key), child);
    else setField(holder, String(key), child);
    return holder;
  }

  #own(holder: Json): Json[] | JsonObject {
    if (this.#copies.has(holder)) return holder as Json[] | JsonObject;
    const copy = Array.isArray(holder) ? paidFor(holder).slice() : copyOf(holder as JsonObject);
    nest();
    this.#copies.add(copy);
    return copy;
  }
}

function setItem(list: Json[], position: number, item: Json): void {
  const at = position < 0 ? position + list.length : position;
  if (at < 0) fail();
  spend(Math.max(0, at - list.length));
  while (list.length < at) list.push(null);
  list[at] = item;
}

/** jq's `delpaths`. All paths are read against the value as it is, so deleting one item does not shift the next. */
export function without(value: Json, paths: readonly Path[], level = 0): Json {
  if (paths.length === 0) return value;
  if (value === null || paths.some((path) => path.length === level)) return null;
  const byKey = new Map<Key, Path[]>();
  for (const path of paths) {
    const key = keyIn(value, path[level], paths.length);
    const group = byKey.get(key) ?? [];
    byKey.set(key, group);
    group.push(path);
  }
  const draft = new Draft(value);
  const gone = new Set<Key>();
  for (const [key, group] of byKey) {
    const child = index(value, key);
    if (group.some((path) => path.length === level + 1)) gone.add(key);
    else if (child !== null) draft.set([key], without(child, group, deeper(level)));
  }
  if (gone.size === 0) return draft.value;
  if (Array.isArray(draft.value)) return paidFor(draft.value).filter((_item, at) => !gone.has(at));
  const rest = copyOf(draft.value as JsonObject);
  for (const key of gone) delete rest[key];
  return rest;
}

/** A position from the end could name the same item as another path does, so it must be the only one. */
function keyIn(holder: Json, key: Key | undefined, pathCount: number): Key {
  if (isObject(holder) && typeof key === "string") return key;
  if (!Array.isArray(holder) || typeof key !== "number") return askJq();
  return key >= 0 ? key : pathCount === 1 && key >= -holder.length ? key + holder.length : askJq();
}
