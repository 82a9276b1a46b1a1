// An instance with hundreds of open branches has long lists of frames, bookmarks and so on, and a step changes few of
// their entries. Its snapshot therefore holds only excerpts: the new entries, and where in its blobs the others are.
import { LRUCache } from "lru-cache";
import { fromJson, toJson } from "../../base/json.ts";
import { MIB } from "../../language/sizes.ts";
import { hashOf, type Large, packApart } from "../../sandbox/protocol.ts";
import type { Codec } from "../../storage/codec.ts";
import type { Draft } from "../instance/draft.ts";
import { settle } from "../instance/next-work.ts";
import type { Instance } from "../instance/record.ts";
import { excerpt, itemsOf, Source } from "./excerpts.ts";

/** An instance is wide if its lists have this many entries together. Below that, blobs would cost more than they save. */
const MIN_ENTRIES = 300;
const MIN_LIST_ENTRIES = 16;
/** Lists of instances read the row alone, and need these to mask a summary and to name its parent. */
const ALWAYS_IN_ROW = ["hidden", "lineage"];
/** JSON text is cut at this, which stands between two objects of a list. A cut anywhere else does no harm. */
const JOINT = "},{";
const MAX_CACHED_CHARACTERS = 4 * MIB;

type Fields = Partial<Instance>;

const pick = (instance: Instance, names: readonly string[]): Fields =>
  Object.fromEntries(Object.entries(instance).filter(([name]) => names.includes(name)));

/** The names of the fields to store as excerpts, if the instance is wide. */
function wideFieldsOf(instance: Instance): string[] | undefined {
  let entries = instance.machine?.values.length ?? 0;
  const lists: string[] = [];
  for (const name in instance) {
    const value = instance[name as keyof Instance];
    if (!Array.isArray(value) || value.length < MIN_LIST_ENTRIES || ALWAYS_IN_ROW.includes(name)) continue;
    entries += value.length;
    lists.push(name);
  }
  return entries < MIN_ENTRIES ? undefined : ["machine", "indexed", ...lists];
}

/** The index rows become a list of objects, so that they have joints too. */
const textOf = ({ indexed = {}, ...fields }: Fields) =>
  toJson({ ...fields, indexed: Object.entries(indexed).map(([key, sinceMs]) => ({ key, sinceMs })) });

function fieldsIn(text: string): Fields {
  const { indexed, ...fields } = fromJson<{ indexed: { key: string; sinceMs: number }[] }>(text);
  return { ...fields, indexed: Object.fromEntries(indexed.map(({ key, sinceMs }) => [key, sinceMs])) };
}

/** The instance as its row holds it. */
export function withoutWideFields(instance: Instance): Instance {
  if (instance.wide === undefined) return instance;
  const emptied = Object.fromEntries(instance.wide.fields.map((name) => [name, []]));
  return { ...instance, ...emptied, machine: undefined, indexed: {} };
}

export class WideState {
  readonly #codec: Codec;
  /** By hash. */
  readonly #sources = new LRUCache<string, Source>({ maxSize: 2 * MAX_CACHED_CHARACTERS });
  /** By the hash of their excerpts, so that a worker need not parse what it has just written. */
  readonly #fields = new LRUCache<string, Fields>({ maxSize: MAX_CACHED_CHARACTERS });
  readonly #blobs = new WeakMap<Source, Large>();

  constructor(codec: Codec) {
    this.#codec = codec;
  }

  /** Works out the excerpts of a draft. `stored` is its instance, without what features keep in rows of their own. */
  write(draft: Draft, stored: Instance): void {
    const names = wideFieldsOf(stored);
    if (names === undefined) {
      if (stored.wide) settle(draft, { wide: undefined });
      return;
    }
    const fields = pick(stored, names);
    const text = textOf(fields);
    // A source that has left the cache is not fetched. What it held is written again.
    const earlier = stored.wide?.sources.flatMap(({ hash }) => this.#sources.get(hash) ?? []) ?? [];
    const { sources, excerpts } = excerpt(text.split(JOINT), earlier);
    const wide = {
      fields: names,
      sources: sources.map((each) => this.#blobs.get(each) ?? this.#add(draft, each)),
      excerpts,
    };
    settle(draft, { wide });
    this.#fields.set(hashOf(toJson(wide)), fields, { size: text.length });
  }

  /** Puts the wide fields back. `check` is the row's schema, which has not seen them yet. */
  async whole(own: Instance, check: (instance: unknown) => Instance): Promise<Instance> {
    const { wide, blobs } = own;
    if (wide === undefined) return own;
    const key = hashOf(toJson(wide));
    const known = this.#fields.get(key);
    if (known) return { ...own, ...known };
    const read = async (blob: Large) =>
      this.#sources.get(blob.hash) ?? this.#cached(blob, await this.#codec.readBlob(blobs[blob.hash] ?? blob.hash));
    const text = itemsOf(wide.excerpts, await Promise.all(wide.sources.map(read))).join(JOINT);
    const instance = check({ ...own, ...fieldsIn(text) });
    this.#fields.set(key, pick(instance, wide.fields), { size: text.length });
    return instance;
  }

  #add(draft: Draft, { items }: Source): Large {
    const text = items.join(JOINT);
    draft.texts = { ...draft.texts };
    const blob = packApart(text, draft.texts);
    this.#cached(blob, text);
    return blob;
  }

  /** The items are cut from the blob's own text, since a part of a text keeps all of that text in memory. */
  #cached(blob: Large, text: string): Source {
    const source = new Source(text.split(JOINT));
    this.#blobs.set(source, blob);
    this.#sources.set(blob.hash, source, { size: text.length + 1 });
    return source;
  }
}
