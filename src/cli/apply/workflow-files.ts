// Finds the workflows in a folder.

import { isObject, type Json, objectIn } from "../../base/json.ts";
import { parseYaml } from "../../language/reading/yaml.ts";
import { MAX_DEFINITION_BYTES, MIB } from "../../language/sizes.ts";
import { located, readText } from "../files.ts";
import { Failure } from "../output.ts";
import { isManifestName } from "../workflow-files.ts";
import type { Mistakes } from "./mistakes.ts";

export interface WorkflowFile {
  file: string;
  source: string;
  definition: Json;
  name: string;
  version: string;
  /** A message at a place in the file, given as a JSON pointer. */
  at(pointer: string, message: string): string;
}

/** Undefined for a file that is not meant as a workflow, such as sample data. */
async function readWorkflow(file: string): Promise<WorkflowFile | undefined> {
  const source = await readText(file);
  const isJson = /\.json$/i.test(file);
  if (isJson && !/\bdsl\b/.test(source)) return undefined;
  const wrong = (message: string) => new Failure("failed", located(file, "", { message }));
  if (Buffer.byteLength(source) > MAX_DEFINITION_BYTES)
    throw wrong(`A definition can take ${MAX_DEFINITION_BYTES / MIB} MiB.`);
  const parsed = parseYaml(source);
  // A file that is no workflow may hold credentials, so its lines are not shown.
  const shown = /\bdsl\b/.test(source) ? source : "";
  if (!parsed.ok) throw new Failure("failed", parsed.errors.map((each) => located(file, shown, each)).join("\n"));
  const { value: definition, locate } = parsed;
  if (!isObject(definition) || (definition.document ?? definition.do) === undefined) {
    if (isManifestName(file))
      throw wrong("A folder has one manifest, at its top. Apply each scope's folder by itself.");
    return undefined;
  }
  const at = (pointer: string, message: string) => located(file, source, { ...locate(pointer), message });
  const { name = "", version = "" } = objectIn(definition.document);
  return { file, source, definition, name: String(name), version: String(version), at };
}

export async function readWorkflows(files: readonly string[], mistakes: Mistakes) {
  const workflows = new Map<string, WorkflowFile>();
  const passedOver: string[] = [];
  for (const file of files) {
    try {
      const found = await readWorkflow(file);
      const key = found?.name && found.version ? `${found.name} ${found.version}` : file;
      const twin = workflows.get(key);
      if (found === undefined) passedOver.push(file);
      else if (twin) mistakes.add(found.at("/document/name", `${key} is also in ${twin.file}. Keep one of the two.`));
      else workflows.set(key, found);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      mistakes.add(error.message);
    }
  }
  return { workflows: [...workflows.values()], passedOver };
}
