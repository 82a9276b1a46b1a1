// What the scope's connections can reach. Each lookup costs the scope requests, so it is made once.
import { queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { useDebounce } from "use-debounce";
import { type Json, type JsonObject, objectIn, toJson } from "../../../../base/json.ts";
import { LASTING } from "../../data/commands.ts";
import { type Session, useSession } from "../../data/session.ts";
import { errorInWords } from "../../words/errors.ts";
import { valueAt } from "../document/paths.ts";
import { jqIn } from "../steps/jq-text.ts";

const KEEP_MS = 600_000;

/** A place can be typed letter by letter in the YAML, and only the last of those should be looked up. */
const useSettled = <Value>(value: Value) =>
  useDebounce(value, 500, { leading: true, equalityFn: (a, b) => toJson(a) === toJson(b) })[0];

/** Only an admin may look anything up. */
const lookup = <Found>({ scopeId, may }: Session, key: string[], queryFn: () => Promise<Found>) =>
  queryOptions({
    queryKey: [scopeId, "lookup", ...key],
    queryFn,
    enabled: may("admin") && key.every(Boolean),
    ...{ meta: LASTING, staleTime: Number.POSITIVE_INFINITY, gcTime: KEEP_MS },
    ...{ retryOnMount: false, refetchOnWindowFocus: false, refetchOnReconnect: false },
  });

/** Microsoft's own sentence, without the request and the JSON around it. */
export function lookupErrorInWords(error: unknown): string {
  const whole = errorInWords(error).replace(/^lookup: /, "");
  const said = /answered \d+: .*?"(?:message|value)":"([^"\\]+?)\.?"/.exec(whole)?.[1];
  return said ? `Microsoft 365 answered: ${said}. Check the connection, site and list.` : whole;
}

export function useVariables(): JsonObject {
  const { scope, scopeId } = useSession();
  const { data } = useQuery({
    queryKey: [scopeId, "variables"],
    queryFn: () => scope.request("GET /"),
    staleTime: 10_000,
    gcTime: 10_000,
  });
  return { ...data?.inheritedVariables, ...data?.variables } as JsonObject;
}

/** The text, or that of the variable that it names. Empty if only a run can tell. */
function known(value: Json | undefined, variables: JsonObject): string {
  const jq = jqIn(value);
  const path = /^\$runtime\.metadata\.variables\.([\w.]+)$/.exec(jq ?? "")?.[1]?.split(".");
  const found = jq === undefined ? value : path && valueAt(variables, path);
  return typeof found === "string" ? found : "";
}

function usePlaceReader() {
  const variables = useVariables();
  return (given: Json | undefined) => {
    const { connection, site, list } = objectIn(given);
    return { name: known(connection, variables), site: known(site, variables), list: known(list, variables) };
  };
}

export function useSites(place: JsonObject, search: string) {
  const session = useSession();
  const { name, words } = useSettled({ name: usePlaceReader()(place).name, words: search });
  const send = () => session.scope.request("GET /connections/{name}/sites", { name, query: { search: words } });
  return useQuery(lookup(session, ["sites", name, words], send));
}

export function useLists(place: JsonObject) {
  const session = useSession();
  const { name, site } = useSettled(usePlaceReader()(place));
  const send = () => session.scope.request("GET /connections/{name}/lists", { name, query: { site } });
  return useQuery(lookup(session, ["lists", name, site], send));
}

/** Gives a function that has the lookup for each of these places. */
export function useColumns(places: JsonObject[]) {
  const session = useSession();
  const read = usePlaceReader();
  const distinct = useSettled([...new Map(places.map(read).map((place) => [toJson(place), place])).values()]);
  const results = useQueries({
    queries: distinct.map(({ name, site, list }) =>
      lookup(session, ["columns", name, site, list], () =>
        session.scope.request("GET /connections/{name}/columns", { name, query: { site, list } }),
      ),
    ),
  });
  return (place: JsonObject) => results[distinct.findIndex((each) => toJson(each) === toJson(read(place)))];
}
