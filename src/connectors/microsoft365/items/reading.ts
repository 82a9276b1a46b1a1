// Turns Graph's list items into objects of plain values.
import { isObject, type Json, type JsonObject, objectIn, own } from "../../../base/json.ts";
import type { Office } from "../graph.ts";
import type { List } from "../lookups.ts";
import { type Column, fieldNameOf, isFurniture, isReference } from "./columns.ts";
import { dateOfStored } from "./dates.ts";
import { nameOf, type Source, sourceOf, type Target, targetsById } from "./targets.ts";

/** Graph refuses a query that names more person and lookup columns. */
const MOST_LOOKUPS = 12;

export interface Reading {
  /** By default, all. */
  columns?: Column[];
  /** Gives people and lookups as objects. */
  details?: boolean;
  timeZone?: string;
}

/** The `$expand` that an item must have been asked for with. Naming a lookup brings its text along with its id. */
export function expansionFor(list: List, chosen?: Column[]): string {
  const columns = chosen ?? list.columns;
  if (columns.filter(isReference).length > MOST_LOOKUPS) return "fields";
  const single = columns.filter((column) => isReference(column) && !column.isMultiple);
  const lookups = single.filter(({ type }) => type === "lookup");
  if (chosen === undefined && lookups.length === 0) return "fields";
  const names = chosen?.map((column) => (single.includes(column) ? fieldNameOf(column) : column.name)) ?? ["*"];
  return `fields($select=${[...new Set([...names, ...lookups.map(({ name }) => name)])]})`;
}

const textIn = (value: Json | undefined) => (typeof value === "string" && value !== "" ? value : undefined);

function targetIn(value: JsonObject): Target {
  const [name, email] = [textIn(value.LookupValue), textIn(value.Email)];
  return { id: Number(value.LookupId), ...(name && { name }), ...(email && { email }) };
}

/** As much as the item itself says about the targets of a column. */
function targetsIn(column: Column, fields: JsonObject): Target[] {
  const [value = null, ids = null] = [own(fields, column.name), own(fields, fieldNameOf(column))];
  const whole = [value].flat().filter(isObject);
  if (whole.length > 0) return whole.map(targetIn);
  const name = column.type === "lookup" && value !== null ? String(value) : "";
  return [ids].flat().flatMap((id) => (Number(id) > 0 ? [{ id: Number(id), ...(name && { name }) }] : []));
}

const ROLES = { Author: "createdBy", Editor: "lastModifiedBy" };

/** Graph tells who made and changed an item beside its fields. */
function personIn(item: JsonObject, column: string): Omit<Target, "id"> | undefined {
  const identity = own(item, own(ROLES, column) ?? "");
  if (!isObject(identity) || !isObject(identity.user)) return undefined;
  const [name, email] = [textIn(identity.user.displayName), textIn(identity.user.email)];
  return { ...(name && { name }), ...(email && { email }) };
}

const fieldsIn = ({ fields }: JsonObject) => objectIn(fields);
const isTold = (column: Column, { name, email }: Target) => (column.type === "person" ? email : name) !== undefined;

/** By column, what the items point at without naming it. Each source is asked once for all the items. */
function lookUpTargets(office: Office, list: List, columns: Column[], items: readonly JsonObject[]) {
  const needs = new Map<string, { source: Source; columns: Column[]; ids: Set<number>; known: Target[] }>();
  for (const column of columns.filter(isReference)) {
    const source = sourceOf(list, column);
    const need = needs.get(nameOf(source)) ?? { source, columns: [], ids: new Set<number>(), known: [] };
    needs.set(nameOf(source), need);
    need.columns.push(column);
    for (const item of items) {
      for (const target of targetsIn(column, fieldsIn(item))) {
        if (isTold(column, target)) continue;
        need.ids.add(target.id);
        const person = personIn(item, column.name);
        if (person?.email) need.known.push({ id: target.id, ...person });
      }
    }
  }
  return new Map(
    [...needs.values()].flatMap(({ source, columns, ids, known }) => {
      const found = ids.size > 0 ? targetsById(office, source, ids, known) : undefined;
      return columns.map((column) => [column, found] as const);
    }),
  );
}

function plainValue(column: Column | undefined, value: Json = null, timeZone?: string): Json {
  if (value === "" || (Array.isArray(value) && value.length === 0)) return null;
  if (column?.type === "date" && typeof value === "string") return dateOfStored(value, timeZone);
  if (isObject(value) && typeof value.Url === "string")
    return { url: value.Url, description: value.Description ?? null };
  return value;
}

function plainReference(column: Column, item: JsonObject, found?: Map<number, Target>, details = false): Json {
  const person = personIn(item, column.name);
  const values = targetsIn(column, fieldsIn(item)).map((target): Json => {
    const { id, name = null, email = null } = { ...person, ...found?.get(target.id), ...target };
    if (column.type === "lookup") return details ? { id, name } : (name ?? id);
    return details ? { id, name, email } : (email ?? name ?? id);
  });
  if (values.length > 0) return column.isMultiple ? values : (values[0] as Json);
  return person?.email ?? person?.name ?? plainValue(column, own(fieldsIn(item), column.name));
}

/** It may make requests for the people and lookups, but gives the items even if those fail. */
export function plainItems(office: Office, list: List, items: readonly JsonObject[], how: Reading = {}): JsonObject[] {
  const columns = (how.columns ?? list.columns).filter(({ name }) => name !== "ID");
  const targets = lookUpTargets(office, list, columns, items);
  const known = new Set(["id", "ID", ...list.columns.flatMap((column) => [column.name, fieldNameOf(column)])]);
  // A column that is newer than the cached list still shows.
  const isNew = (name: string) =>
    !how.columns && !known.has(name) && !name.includes("@") && !isFurniture(name.replace(/LookupId$/, ""));
  return items.map((item) => {
    const fields = fieldsIn(item);
    const plain = (column: Column) =>
      isReference(column)
        ? plainReference(column, item, targets.get(column), how.details)
        : plainValue(column, own(fields, column.name), how.timeZone);
    const { id = fields.id, eTag = item["@odata.etag"] ?? fields["@odata.etag"] } = item;
    const roles = Object.keys(ROLES).flatMap((name) => {
      const email = isNew(name) && personIn(item, name)?.email;
      return email ? [[name, email]] : [];
    });
    return Object.fromEntries([
      ["id", id ?? null],
      ["eTag", eTag ?? null],
      ...columns.map((column) => [column.name, plain(column)]),
      ...Object.entries(fields).flatMap(([name, value]) => (isNew(name) ? [[name, plainValue(undefined, value)]] : [])),
      ...roles,
    ]);
  });
}

/** Only what `plainItems` reads of an item, for keeping many of them. */
export function essenceOf(item: JsonObject): JsonObject {
  const fields = fieldsIn(item);
  const { id = null, eTag = item["@odata.etag"] ?? fields["@odata.etag"] ?? null } = item;
  const isKept = (name: string) => !name.includes("@") && !isFurniture(name.replace(/LookupId$/, ""));
  const people = Object.entries(ROLES).flatMap(([name, role]) => {
    const { email, name: displayName = null } = personIn(item, name) ?? {};
    return email ? [[role, { user: { email, displayName } }]] : [];
  });
  const kept = Object.entries(fields).filter(([name]) => isKept(name));
  return { id, eTag, ...Object.fromEntries(people), fields: Object.fromEntries(kept) };
}

/** The ids that a person or lookup column of Graph's item holds. */
export const idsIn = (column: Column, item: JsonObject) => targetsIn(column, fieldsIn(item)).map(({ id }) => id);
