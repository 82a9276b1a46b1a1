// Moves every secret of a definition into a secure parameter before anything is translated. So no translator meets
// one, and neither does the comment that shows an action which was not translated.

import { type Json, objectIn, own } from "../../../base/json.ts";
import type { FlowSource } from "../../sources/source.ts";
import { fieldOf, stepsIn } from "../fields.ts";
import { Hoister, type Slot } from "./hoister.ts";
import { isLongAsKey, isSecretName } from "./signs.ts";
import { masked } from "./texts.ts";

const NOT_EVALUATED = /^(?:type|kind|runAfter|actions|else|default|cases|description|metadata)$/;

function holdsSecret(value: Json | undefined): boolean {
  const trial = new Hoister({}, {});
  trial.rewritten(structuredClone(value));
  return trial.kept.size > 0;
}

/** The same flow with `parameters('name')` in place of each secret. `values` are the secrets that are long enough to search for. */
export function withoutSecrets(source: FlowSource): { source: FlowSource; values: string[] } {
  const definition = structuredClone(source.definition);
  const hoister = new Hoister(objectIn(definition.parameters), { ...source.parameterValues });
  for (const name of Object.keys(hoister.values)) hoister.parameters[name] ??= {};
  const steps = [...stepsIn(definition)];
  for (const [name, declared] of Object.entries(hoister.parameters)) {
    const values = [own(hoister.values, name), fieldOf(declared, "defaultValue"), fieldOf(declared, "value")];
    if (/^secure/i.test(String(fieldOf(declared, "type"))) || isSecretName(name) || values.some(holdsSecret))
      hoister.secure(name);
  }
  for (const [name, step] of steps) hoister.survey(name, step);
  hoister.followAll();
  // The second pass finds a value where it stands before the place that shows it to be a secret.
  for (let pass = 0; pass < 2; pass++) {
    for (const [name, step] of steps) {
      hoister.step = name;
      for (const key of Object.keys(step))
        if (!NOT_EVALUATED.test(key)) step[key] = hoister.rewritten(step[key], undefined, key);
    }
    hoister.followAll();
  }
  for (const [, step] of steps)
    for (const [holder, key] of [
      [step, "description"],
      [step, "metadata"],
      [objectIn(step.inputs), "schema"],
    ] as Slot[])
      if (key in holder) holder[key] = hoister.masked(holder[key]);
  const description = source.description && masked(source.description, hoister);
  definition.parameters = hoister.parameters;
  return {
    source: { ...source, description, definition, parameterValues: hoister.values },
    values: [...hoister.kept.keys()].filter(isLongAsKey),
  };
}
