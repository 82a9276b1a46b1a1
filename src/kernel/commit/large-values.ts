// A value over 16 KiB is kept in a blob, which is written once and named in the snapshot by the value's hash.
import { fromJson, toJson } from "../../base/json.ts";
import { assemble } from "../../sandbox/pieces.ts";
import type { Packed } from "../../sandbox/protocol.ts";
import type { Codec, NewBlob } from "../../storage/codec.ts";
import { newBlobName } from "../../storage/codec.ts";
import type { Draft } from "../instance/draft.ts";
import { settle } from "../instance/next-work.ts";
import type { Instance } from "../instance/record.ts";
import { instanceFolder, largeValuesOf } from "./rows.ts";

const largeValueHashes = (instance: Instance) => [...largeValuesOf(instance).keys()];

export function readLargeValue(codec: Codec, { blobs }: Instance, hash: string): Promise<string> {
  return codec.readBlob(blobs[hash] ?? hash);
}

/** Texts in which to search all the large values. Pieces are also given joined, since a match may span two of them. */
export async function largeTextsOf(instance: Instance, textOf: (hash: string) => Promise<string>): Promise<string[]> {
  const reads = largeValueHashes(instance).map(async (hash) => [hash, await textOf(hash)] as const);
  const texts = new Map(await Promise.all(reads));
  const read = (part: Packed) => fromJson("json" in part ? part.json : (texts.get(part.hash) ?? "null"));
  const joined = instance.machine?.values.flatMap((value) => ("outline" in value ? toJson(assemble(value, read)) : []));
  return [...texts.values(), ...(joined ?? [])];
}

/** Names a blob for each new large value. Gives those to write before the commit, and those to delete after it. */
export async function planBlobs(codec: Codec, draft: Draft): Promise<{ added: NewBlob[]; unused: string[] }> {
  const { instance, scope, texts } = draft;
  const stored = instance.blobs;
  const added: NewBlob[] = [];
  const named = largeValueHashes(instance).map(async (hash): Promise<[string, string]> => {
    const [known, text] = [stored[hash], texts[hash]];
    if (known !== undefined) return [hash, known];
    if (text === undefined) throw new Error(`The value ${hash} is missing`);
    const name = newBlobName(instanceFolder(scope.id, instance.id));
    added.push({ name, body: await codec.encode(text, instance.isSealed) });
    return [hash, name];
  });
  const blobs = Object.fromEntries(await Promise.all(named));
  settle(draft, { blobs });
  return { added, unused: Object.entries(stored).flatMap(([hash, name]) => (hash in blobs ? [] : name)) };
}
