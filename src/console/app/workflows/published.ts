import { useQuery } from "@tanstack/react-query";
import { isObject, type Json, objectIn, own } from "../../../base/json.ts";
import type { Answer, Item, ScopeRoutes } from "../../../client/index.ts";
import { LASTING } from "../data/commands.ts";
import { useSession } from "../data/session.ts";

export type Listed = Item<ScopeRoutes["GET /workflows"]>;
export type Published = Answer<ScopeRoutes["GET /workflows/{name}"]>;

/** The version that stands for the workflow: the live one, or else the highest. */
export const usualVersionOf = ({ version, versions }: Listed) => version ?? versions[0]?.version ?? "";

/** A version's text never changes, but an override can have the same name and number as what it hides. */
export function useDefinition({ name, inheritedFrom }: Listed, version: string) {
  const { scope, scopeId } = useSession();
  return useQuery({
    queryKey: [scopeId, "definition", inheritedFrom, name, version],
    queryFn: ({ signal }) => scope.request("GET /workflows/{name}/versions/{version}", { name, version, signal }),
    select: ({ definition, source }) => ({ definition: objectIn(definition), source }),
    staleTime: Number.POSITIVE_INFINITY,
    meta: LASTING,
  });
}

export const partAt = (whole: Json | undefined, ...path: string[]) =>
  path.reduce((part, key) => (isObject(part) ? own(part, key) : undefined), whole);

export function textAt(whole: Json | undefined, ...path: string[]): string | undefined {
  const part = partAt(whole, ...path);
  return typeof part === "string" && part.trim() ? part : undefined;
}
