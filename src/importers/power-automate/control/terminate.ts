import { objectIn } from "../../../base/json.ts";
import { asYaml, literal } from "../../workflow/jq.ts";
import { Task, Untranslatable } from "../../workflow/task.ts";
import { asText, translateValue } from "../expressions/translate.ts";
import type { Simple } from "./variables.ts";

export const terminate: Simple = ({ name, action, flow }, place) => {
  const { runStatus, runError } = objectIn(action.inputs);
  const status = typeof runStatus === "string" ? runStatus.toLowerCase() : "";
  if (status === "failed") {
    // The type names the workflow, since a parent flow may handle the failure of its child.
    const type = `urn:weir:import:terminated:${flow.source.name}`;
    const { code, message } = objectIn(runError);
    const title = code ? asText(translateValue(code, place)) : literal("Terminated");
    const detail = message ? asYaml(asText(translateValue(message, place))) : undefined;
    const task = new Task(name, { raise: { error: { type, status: 500, title: asYaml(title), detail } } });
    return { canFail: false, hasEffects: true, fatal: [type], tasks: () => [task] };
  }
  if (status === "cancelled")
    flow.findings.differs(place.name, "A workflow cannot cancel itself, so it stops here and counts as completed.");
  else if (status !== "succeeded") throw new Untranslatable("Its runStatus is not Succeeded, Failed or Cancelled.");
  const task = new Task(name, { set: { runStatus: runStatus ?? null }, then: "end" });
  return { canFail: false, hasEffects: true, fatal: [], tasks: () => [task] };
};
