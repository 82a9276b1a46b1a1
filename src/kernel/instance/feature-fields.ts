import { z } from "zod";
import { assign } from "./assign.ts";
import type { Draft } from "./draft.ts";
import type { Instance } from "./record.ts";
import { instanceRecord } from "./record.ts";

/**
 * Declares a feature's own fields in the snapshot. The feature lists `shape` as its `fields`, and reads and writes them
 * with `of` and `set`. Every field is optional, since an instance may be older than the feature.
 */
export function featureFields<Shape extends z.ZodRawShape>(fields: Shape) {
  const taken = Object.keys(fields).find((name) => name in instanceRecord.shape);
  if (taken) throw new Error(`The field "${taken}" belongs to the kernel`);
  const schema = z.object(fields).partial();
  type Fields = z.output<typeof schema>;
  return {
    shape: schema.shape,
    of: (instance: Instance) => instance as object as Readonly<Fields>,
    set: (draft: Draft, values: Fields) => assign(draft, values as Partial<Instance>),
    with: (instance: Instance, values: Fields): Instance => ({ ...instance, ...values }),
  };
}
