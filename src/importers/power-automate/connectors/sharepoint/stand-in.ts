// Declares, for the starter test, the lists and columns that a flow uses. Their types are guessed from their use.

import { isObject, type Json, type JsonObject, objectIn, own } from "../../../../base/json.ts";
import { namesBelow } from "../../../../connectors/microsoft365/flow/identifiers.ts";
import type { Findings } from "../../../workflow/findings.ts";
import type { Jq } from "../../../workflow/jq.ts";
import type { Place } from "../../place.ts";

export const SAMPLE_SITE = "https://contoso.sharepoint.com/sites/example";
const BUILT_IN =
  /^(ID|Title|Created|Modified|Author|Editor|ContentType|Attachments|File(Leaf|Dir)?Ref|FSObjType|ItemInternalId|OData_.*)$/i;
const TYPES_BY_PART: [RegExp, string][] = [
  [/^(claims|email|displayname|department|jobtitle)$/i, "person"],
  [/^value$/i, "choice"],
  [/^id$/i, "lookup"],
];

export interface DeclaredList {
  site: string;
  title: string;
  list: JsonObject;
}

/** What the value is in the starter test. A variable that has no value gets `sample`. */
export function sampleOf({ findings, source }: Place, { constant, text }: Jq, sample: string): string | undefined {
  if (constant) return String(constant.value);
  const setting = findings.variables.get(/^\$runtime\.metadata\.variables\.(\w+)$/.exec(text)?.[1] ?? "");
  if (setting && !setting.value) setting.example ??= sample;
  if (setting) return String(setting.value || setting.example);
  const declared = Object.values(objectIn(source.definition.actions))
    .flatMap((action) => (isObject(action) && isObject(action.inputs) ? (action.inputs.variables ?? []) : []))
    .filter(isObject)
    .find(({ name }) => text.startsWith("$context") && text.endsWith(`.${name}`));
  return typeof declared?.value === "string" && !declared.value.includes("@") ? declared.value : undefined;
}

/** Each flow's `sites`, which grow as its actions are translated. */
const SITES = new WeakMap<Findings, JsonObject>();

function childOf(parent: JsonObject, name: string): JsonObject {
  const found = own(parent, name);
  parent[name] = objectIn(found);
  return parent[name];
}

function declare(
  { findings }: Place,
  address: string | undefined,
  title: string | undefined,
  kind: string,
): DeclaredList | undefined {
  const site = address?.replace(/\/+$/, "");
  if (!site?.startsWith("https://")) return undefined;
  const sites = SITES.get(findings) ?? {};
  if (!SITES.has(findings)) findings.samples.push({ file: { sites } });
  SITES.set(findings, sites);
  const lists = childOf(sites, site);
  if (!title || title === "__proto__") return undefined;
  const list = childOf(lists, title);
  if (kind === "library") list.files ??= [];
  return { site, title, list };
}

export const declareSite = (place: Place, site: Jq) =>
  declare(place, sampleOf(place, site, SAMPLE_SITE), undefined, "");

export const declareList = (place: Place, site: Jq, list: Jq, kind: "list" | "library") =>
  declare(
    place,
    sampleOf(place, site, SAMPLE_SITE),
    sampleOf(place, list, kind === "list" ? "Items" : "Documents"),
    kind,
  );

/** `path` is below the site, or an identifier. A file that the flow expects there is declared too. */
export function declareLibraryOf(place: Place, site: Jq, path: Jq, isFile = false): void {
  const address = sampleOf(place, site, SAMPLE_SITE);
  const start = sampleOf(place, path.pieces?.[0] ?? path, "/Shared Documents");
  const [top, ...below] = address && start ? namesBelow(address, start) : [];
  const list = declare(place, address, top === "Shared Documents" ? "Documents" : top, "library")?.list;
  if (!list || !isFile || path.pieces || below.length === 0) return;
  const others = [list.files ?? []].flat().filter((file) => isObject(file) && file.path !== below.join("/"));
  list.files = [...others, { path: below.join("/"), text: "Example" }];
}

/** `part` is what the flow reads or writes of the column, such as `Email`. Gives the column's type, if it is new. */
export function declareColumn(declared: DeclaredList | undefined, name: string, part = "", plain = "text") {
  if (declared === undefined || BUILT_IN.test(name) || !/^\w+$/.test(name)) return undefined;
  const columns = childOf(declared.list, "columns");
  if (own(columns, name) !== undefined || name === "__proto__") return undefined;
  const type = TYPES_BY_PART.find(([pattern]) => pattern.test(part))?.[1] ?? plain;
  columns[name] = type === "lookup" ? { type, list: declared.title } : type;
  return type;
}

export function declareFields(declared: DeclaredList | undefined, fields: Json | undefined): void {
  for (const [name, given] of Object.entries(objectIn(fields))) {
    const [first] = [given].flat();
    const plain = typeof given === "number" || typeof given === "boolean" ? typeof given : "note";
    const type = declareColumn(declared, name, isObject(first) ? Object.keys(first)[0] : "", plain);
    if (type && type !== "lookup" && Array.isArray(given) && isObject(declared?.list.columns))
      declared.list.columns[name] = { type, multiple: true };
  }
}

const READ =
  /(\w+\()?\s*trigger(?:Body\(\)\??\['|Outputs\(\)\??\['body(?:\/|'\]\??\['))(\w+)(?:(?:\/|'\]\??\[')(\w+))?'\]/gi;
const TAKES_A_DATE =
  /^(formatDateTime|add(Days|Hours|Minutes|ToTime)|convert(TimeZone|FromUtc)|ticks|dayOf|startOf|dateDiff)/i;
const SAMPLES: Record<string, Json> = {
  person: "user@example.com",
  dateTime: "2030-01-31T09:00:00Z",
  text: "1",
  choice: "Example",
};

/** Declares the columns that the flow's `text` reads of its trigger's item, and gives an item that has them. */
export function sampleItem(declared: DeclaredList | undefined, text: string): JsonObject {
  const fields = [...text.matchAll(READ)].flatMap(([, taker = "", name = "", part]) => {
    const value = own(
      SAMPLES,
      declareColumn(declared, name, part, TAKES_A_DATE.test(taker) ? "dateTime" : "text") ?? "",
    );
    return value === undefined ? [] : [[name, value]];
  });
  return { Title: "Example", ...Object.fromEntries(fields) };
}
