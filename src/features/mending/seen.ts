// A value side by side with how it was shown.
import { isObject, type Json } from "../../base/json.ts";
import type { Mask } from "../../kernel/instance/masking.ts";

export interface Seen {
  real: Json;
  shown: Json;
  items?: Seen[];
  /** By the key as it was shown. Two keys can be masked alike, and then only the last one's value was shown. */
  fields?: Map<string, { key: string; value: Seen }[]>;
}

export function see(mask: Mask, real: Json): Seen {
  if (Array.isArray(real)) {
    const items = real.map((item) => see(mask, item));
    return { real, shown: items.map(({ shown }) => shown), items };
  }
  if (!isObject(real)) return { real, shown: mask(real) };
  const fields: NonNullable<Seen["fields"]> = new Map();
  for (const [key, part] of Object.entries(real)) {
    const shownKey = mask(key);
    (fields.get(shownKey) ?? fields.set(shownKey, []).get(shownKey))?.push({ key, value: see(mask, part) });
  }
  const shown = Object.fromEntries([...fields].map(([key, all]) => [key, all.at(-1)?.value.shown ?? null]));
  return { real, shown, fields };
}

/** How each text, number and key in it was shown, if not as it is. */
export function maskedIn({ real, shown, items, fields }: Seen, found: Json[] = []): Json[] {
  if (!items && !fields && real !== shown) found.push(shown);
  for (const item of items ?? []) maskedIn(item, found);
  for (const [shownKey, all] of fields ?? []) {
    for (const { key, value } of all) {
      if (key !== shownKey) found.push(shownKey);
      maskedIn(value, found);
    }
  }
  return found;
}
