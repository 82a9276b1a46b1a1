// Finds forms that no answer can fit. It is pure, because the sandbox calls it at publish.
import { isNumber } from "../../../base/integers.ts";
import { isObject, type Json, objectIn, own } from "../../../base/json.ts";
import { fitsNothing, type Shape, Shapes } from "./shape.ts";

/** An answer is a small value, so only a schema that requires itself goes deeper. */
const MAX_LEVELS = 100;

const isOnly = ({ types }: Shape, ...allowed: string[]) => types?.every((type) => allowed.includes(type)) ?? false;

function problemIn(shapes: Shapes, shape: Shape, path: string[]): string | undefined {
  const subject = path.length === 0 ? "it" : `the required field "${path.join(".")}"`;
  const { minimum, maximum } = shape.notes;
  if (fitsNothing(shape)) return `${subject} allows no value`;
  if (isOnly(shape, "number", "integer") && isNumber(minimum) && isNumber(maximum) && minimum > maximum)
    return `${subject} has a minimum above its maximum`;
  if (path.length > MAX_LEVELS) return `the required field "${path[0]}" requires itself without end`;
  if (!isOnly(shape, "object")) return undefined;
  for (const name of shape.required) {
    const allOf = shape.properties.get(name)?.always ?? [];
    const problem = problemIn(shapes, shapes.of({ allOf }), [...path, name]);
    if (problem) return problem;
  }
  return undefined;
}

function forbiddenIn(form: Json, { required }: Shape): string | undefined {
  if (!isObject(form) || form.additionalProperties !== false || form.patternProperties) return undefined;
  const listed = objectIn(form.properties);
  const name = [...required].find((each) => own(listed, each) === undefined);
  return name && `"${name}" is required, but \`additionalProperties: false\` forbids it. List it under \`properties\``;
}

/** Says why this valid JSON Schema cannot be answered, if that is certain. Every other form is drawn in some way. */
export function formProblem(form: Json): string | undefined {
  const shapes = new Shapes(form);
  const read = shapes.of(form);
  const shape = { ...read, types: read.types ?? ["object"] };
  const problem = (isOnly(shape, "object") && forbiddenIn(form, shape)) || problemIn(shapes, shape, []);
  return problem && `Nobody can answer this form: ${problem}.`;
}
