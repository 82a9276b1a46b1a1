import { fromJson, isObject, type JsonObject } from "../../base/json.ts";
import type { Instance } from "./record.ts";

/**
 * The instance whose `run` task started this one. Formats 1 to 3 have no `parentId`. They name the parent in the link
 * of a child that is awaited, and in the first entry of the history, which is at hand until that grows long.
 */
export function parentOf(instance: Instance): string | undefined {
  const { parentId, lineage, history } = instance;
  if (parentId !== undefined || lineage.length === 0) return parentId;
  const isAwaited = "parent" in instance && isObject(instance.parent);
  const [first] = history.paged === 0 ? history.tail.split("\n", 1) : [];
  const isNamed = Boolean(first) && "parent" in (fromJson(first ?? "") as JsonObject);
  return isAwaited || isNamed ? lineage.at(-1)?.id : undefined;
}
