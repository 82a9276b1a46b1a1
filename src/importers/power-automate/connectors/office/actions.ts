import { isObject, type Json, type JsonObject, objectIn } from "../../../../base/json.ts";
import type { Place } from "../../place.ts";

interface FoundAction {
  name: string;
  action: JsonObject;
}

const found = new WeakMap<object, Map<string, FoundAction>>();

const entriesOf = (value: Json | undefined) => Object.entries(objectIn(value));

function actionsIn(holder: Json | undefined): FoundAction[] {
  return entriesOf(isObject(holder) ? holder.actions : null).flatMap(([name, action]) => {
    if (!isObject(action)) return [];
    const holders = [action, action.else, action.default, ...entriesOf(action.cases).map(([, each]) => each)];
    return [{ name, action }, ...holders.flatMap(actionsIn)];
  });
}

/** All of the flow's actions, nested ones too, by their names in lower case. */
export function actionsOf({ source: { definition } }: Pick<Place, "source">): ReadonlyMap<string, FoundAction> {
  const all = found.get(definition) ?? new Map(actionsIn(definition).map((each) => [each.name.toLowerCase(), each]));
  found.set(definition, all);
  return all;
}
