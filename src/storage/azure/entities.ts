// How a row is laid out as an entity of a table.
import { hash } from "node:crypto";
import type { Partition, Row, StoredRow } from "../store.ts";

const PROPERTY_BYTES = 64 * 1024;
const KEY_PREFIX_LENGTH = 8;

export const TAG_PREFIX = "tag_";

/** Azurite looks a row up by its row key alone, so each partition's keys get a prefix of their own. */
export const keyPrefixOf = (partition: Partition): string => hash("sha256", partition).slice(0, KEY_PREFIX_LENGTH);

/** The entity as the service takes it in JSON. */
export function toEntity(PartitionKey: string, RowKey: string, row: Row): object {
  const { format, body, blob, commits, meter, tags } = row;
  const entity: Record<string, unknown> = { PartitionKey, RowKey, format, blob, commits, meter };
  for (const name in tags) entity[TAG_PREFIX + name] = tags[name];
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  for (let part = 0; part * PROPERTY_BYTES < bytes.length; part++) {
    entity[`body${part}`] = bytes.toString("base64", part * PROPERTY_BYTES, (part + 1) * PROPERTY_BYTES);
    entity[`body${part}@odata.type`] = "Edm.Binary";
  }
  return entity;
}

/** The same for two rows exactly if their entities have the same properties. */
export function shapeOf({ body, blob, commits, meter, tags = {} }: Row): string {
  const optional = [blob, commits, meter].map((value) => Number(value !== undefined));
  return `${Math.ceil(body.length / PROPERTY_BYTES)} ${optional} ${Object.keys(tags)}`;
}

/** From an entity as the SDK gives it. */
export function toRow(entity: Record<string, unknown>): StoredRow {
  const parts: Uint8Array[] = [];
  for (let part = entity.body0; part instanceof Uint8Array; part = entity[`body${parts.length}`]) parts.push(part);
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  const tags = Object.keys(entity).flatMap((name) =>
    name.startsWith(TAG_PREFIX) && entity[name] !== null ? [[name.slice(TAG_PREFIX.length), String(entity[name])]] : [],
  );
  return {
    key: String(entity.rowKey).slice(KEY_PREFIX_LENGTH),
    etag: String(entity.etag),
    format: Number(entity.format),
    body: Buffer.concat(parts),
    blob: text(entity.blob),
    commits: text(entity.commits),
    meter: text(entity.meter),
    ...(tags.length > 0 && { tags: Object.fromEntries(tags) }),
  };
}
