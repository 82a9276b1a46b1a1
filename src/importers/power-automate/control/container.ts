import { type Json, type JsonObject, objectIn } from "../../../base/json.ts";
import type { Jq } from "../../workflow/jq.ts";
import type { Place } from "../place.ts";
import type { Block } from "./block.ts";
import type { Step } from "./step.ts";
import type { Site, Surroundings } from "./surroundings.ts";

/** How an action that holds others has its parts translated. */
export interface Parts {
  block(actions: Json | undefined, around?: Partial<Surroundings>): Block;
  /** If it cannot be translated, the action fails when it is reached, and the actions in it are still written. */
  expression(translate: (place: Place) => Jq, standIn: Json, around?: Partial<Surroundings>): Jq;
}

export type Container = (site: Site, parts: Parts) => Omit<Step, "name">;

/** The actions directly inside an action or a definition, whatever its type. */
function actionsIn(action: JsonObject): [string, Json][] {
  const holders = [action, action.else, ...Object.values(objectIn(action.cases)), action.default];
  return holders.flatMap((holder) => Object.entries(objectIn(objectIn(holder).actions)));
}

export const namesIn = (action: JsonObject): string[] =>
  actionsIn(action).flatMap(([name, inner]) => [name, ...namesIn(objectIn(inner))]);

export const hasOption = ({ operationOptions }: JsonObject, option: string) =>
  typeof operationOptions === "string" && operationOptions.toLowerCase().includes(option.toLowerCase());
