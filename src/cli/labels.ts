import { Option } from "@commander-js/extra-typings";
import { Failure } from "./output.ts";

export const labelOption = () =>
  new Option("--label <name:value>", "a label to find the instance by; can be repeated").argParser(
    (given: string, earlier: string[] | undefined) => [...(earlier ?? []), given],
  );

/** A name holds neither `:` nor `=`, so the first of them ends it. */
export function labelsFrom(given: readonly string[] | undefined): Record<string, string> | undefined {
  if (given === undefined) return undefined;
  const labels = new Map<string, string>();
  for (const each of given) {
    const [, name, value = ""] = /^([^:=]+)[:=](.*)$/s.exec(each) ?? [];
    if (name === undefined) throw new Failure("usage", "--label takes a name and a value, such as region:north.");
    if (labels.has(name)) throw new Failure("usage", `--label gives "${name}" twice, and a label has one value.`);
    labels.set(name, value);
  }
  return Object.fromEntries(labels);
}
