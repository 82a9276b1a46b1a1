import { type Json, type JsonObject, objectIn } from "../../../../base/json.ts";
import { type Path, valueAt } from "../document/paths.ts";

export function objectAt(root: Json | undefined, path: Path): JsonObject {
  return objectIn(valueAt(root, path));
}

export function listAt(root: Json | undefined, path: Path): Json[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function textAt(root: Json | undefined, path: Path): string {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : "";
}
