import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { hashOf } from "../sandbox/protocol.ts";
import type { Incoming } from "./exchange.ts";

const MAX_PAGE = 1000;

export const pageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).default(100).describe(`At most ${MAX_PAGE} items are returned.`),
  cursor: z.string().max(1000).optional(),
});

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), cursor: z.string().optional() });
}

const checksum = (list: string, position: string) => hashOf(`${list} ${position}`).slice(0, 8);

function positionIn(list: string, cursor: string): string {
  const position = Buffer.from(cursor.slice(8), "base64url").toString();
  if (!/^[\w.|+@:~-]{1,600}$/.test(position) || checksum(list, position) !== cursor.slice(0, 8)) {
    throw new Refusal("bad-request", "The cursor is not one that this list gave out.");
  }
  return position;
}

/** The items of a list in memory that follow a position, in the order of their positions. */
export function itemsAfter<Item>(all: Iterable<Item>, positionOf: (item: Item) => string, limit: number, after = "") {
  return [...all]
    .filter((item) => positionOf(item) > after)
    .sort((a, b) => (positionOf(a) < positionOf(b) ? -1 : 1))
    .slice(0, limit);
}

/** `paged`, for a list that is read whole and ordered by name. */
export function pagedByName<Row extends { name: string }, Item>(
  request: Incoming,
  query: z.infer<typeof pageQuery>,
  all: readonly Row[],
  show: (row: Row) => Item,
) {
  const read = async (limit: number, after?: string) => itemsAfter(all, ({ name }) => name, limit, after);
  return paged(request, query, read, (row) => [row.name, show(row)]);
}

/**
 * A cursor holds only a position. The scope and the range always come from the request. If `read` stops early although
 * there is more, it gives its rows as `cutShort`, with the `position` that it reached if that is past the last of them.
 */
export async function paged<Row, Item>(
  request: Incoming,
  query: z.infer<typeof pageQuery>,
  read: (limit: number, afterPosition?: string) => Promise<Row[] | { cutShort: Row[]; position?: string }>,
  show: (row: Row) => [position: string, item: Item],
): Promise<{ items: Item[]; cursor?: string }> {
  const list = new URL(request.url).pathname;
  const limit = Math.min(query.limit, MAX_PAGE);
  const found = await read(limit + 1, query.cursor ? positionIn(list, query.cursor) : undefined);
  const rows = Array.isArray(found) ? found : found.cutShort;
  const shown = rows.slice(0, limit).map(show);
  const last = shown.at(-1)?.[0];
  const position = rows.length > limit ? last : Array.isArray(found) ? undefined : (found.position ?? last);
  const cursor = position && checksum(list, position) + Buffer.from(position).toString("base64url");
  return { items: shown.map(([, item]) => item), cursor };
}
