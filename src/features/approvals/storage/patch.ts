// The difference between two versions of a record. Its size follows what changed, however long the record's lists are.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { toJson } from "../../../base/json.ts";

/** A part of the new list: `[start, end]` of the old list, or new items. */
const piece = z.union([z.tuple([z.number(), z.number()]), z.object({ add: z.array(z.unknown()) })]);
type Piece = z.infer<typeof piece>;

/** For each field that changed, its pieces or its new value. With neither, the field is removed. */
export const patch = z.record(z.string(), z.object({ pieces: z.array(piece), value: z.unknown() }).partial());
export type Patch = z.infer<typeof patch>;

type Fields = Readonly<Record<string, unknown>>;

function piecesOf(before: readonly unknown[], after: readonly unknown[]): Piece[] {
  const places = new Map(before.map((item, place) => [toJson(item), place]));
  const pieces: Piece[] = [];
  for (const item of after) {
    const last = pieces.at(-1);
    if (Array.isArray(last) && isDeepStrictEqual(before[last[1]], item)) {
      last[1]++;
      continue;
    }
    const place = places.get(toJson(item));
    if (place !== undefined) pieces.push([place, place + 1]);
    else if (last && "add" in last) last.add.push(item);
    else pieces.push({ add: [item] });
  }
  return pieces;
}

export function patchBetween(before: Fields, after: Fields): Patch {
  const changes: Patch = {};
  for (const name of Object.keys({ ...before, ...after })) {
    const [old, value] = [before[name], after[name]];
    if (isDeepStrictEqual(old, value)) continue;
    changes[name] = Array.isArray(old) && Array.isArray(value) ? { pieces: piecesOf(old, value) } : { value };
  }
  return changes;
}

/** The record that these patches build from nothing. */
export function applyPatches(patches: readonly Patch[]): Fields {
  const fields: Record<string, unknown> = {};
  for (const [name, { pieces, value }] of patches.flatMap((each) => Object.entries(each))) {
    const old = fields[name] as unknown[];
    const parts = pieces?.map((each) => ("add" in each ? each.add : old.slice(...each)));
    if (parts) fields[name] = ([] as unknown[]).concat(...parts);
    else if (value === undefined) delete fields[name];
    else fields[name] = value;
  }
  return fields;
}
