// Writes weir.yaml, for `weir apply`.

import { type Document, isMap, type Node, Pair, parseDocument, Scalar, YAMLMap } from "yaml";
import { isObject, objectIn } from "../../base/json.ts";
import { parseYaml } from "../../language/reading/yaml.ts";
import { commentOf, nodeOf, textOf } from "../workflow/yaml.ts";
import type { Needs } from "./needs.ts";

const HEAD =
  "What the imported workflows need from their scope. `weir apply` refuses this file until each blank is filled in.";

function blank(): Scalar {
  const node = new Scalar(null);
  node.source = "";
  return node;
}

function connectionOf(name: string): Node {
  const certificate = { env: `${name.toUpperCase()}_PEM` };
  const node = nodeOf({ kind: "microsoft365", tenantId: null, clientId: null, certificate }, true) as YAMLMap;
  for (const key of ["tenantId", "clientId"]) node.set(key, blank());
  return node;
}

type Line = [section: string, name: string, about: string, value: Node];

const linesOf = ({ variables, secrets, connections }: Needs): Line[] => [
  ...variables.map(
    ({ name, about, value }): Line => ["variables", name, about, value === undefined ? blank() : nodeOf(value)],
  ),
  ...secrets.map(({ name, about, env, json }): Line => ["secrets", name, about, nodeOf({ env, json })]),
  ...connections.map(
    (name): Line => ["connections", name, "The app in Entra that the workflows act as", connectionOf(name)],
  ),
];

/** Adds what is missing, and tells whether anything was. */
function fill(root: YAMLMap, needs: readonly Needs[]): boolean {
  let isChanged = false;
  for (const [section, name, about, value] of needs.flatMap(linesOf)) {
    if (!isMap(root.get(section))) root.set(section, new YAMLMap());
    const entries = root.get(section) as YAMLMap;
    if (entries.has(name)) continue;
    const key = nodeOf(name);
    key.commentBefore = commentOf(about);
    entries.flow = false;
    entries.add(new Pair(key, value));
    isChanged = true;
  }
  return isChanged;
}

/** There is none if the workflows need nothing. */
export function newManifest(needs: readonly Needs[]): string | undefined {
  const root = new YAMLMap();
  return fill(root, needs) ? textOf(root, HEAD) : undefined;
}

/** A person's own manifest keeps all that it says, and only gains entries. There is none if it cannot be read. */
export function extendedManifest(text: string, needs: readonly Needs[]): string | undefined {
  const document: Document = parseDocument(text, { intAsBigInt: true });
  document.contents ??= new YAMLMap();
  if (document.errors.length > 0 || !isMap(document.contents)) return undefined;
  return fill(document.contents, needs) ? document.toString({ lineWidth: 0 }) : text;
}

/** The variables and secrets of a manifest that no imported workflow asked for. */
export function addedByHand(text: string, needs: readonly Needs[]) {
  const parsed = parseYaml(text);
  function entriesOf(section: "variables" | "secrets") {
    const entries = parsed.ok && isObject(parsed.value) ? parsed.value[section] : undefined;
    const known = new Set(needs.flatMap((each) => each[section].map(({ name }) => name)));
    return Object.entries(objectIn(entries)).flatMap(([name, value]) => (known.has(name) ? [] : { name, value }));
  }
  return { variables: entriesOf("variables"), secrets: entriesOf("secrets") };
}
