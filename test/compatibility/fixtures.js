// What each format's release stored.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export const readFixture = (format) =>
  JSON.parse(gunzipSync(readFileSync(new URL(`./format-${format}.json.gz`, import.meta.url))).toString());

export async function storeFixture(store, { rows, blobs }) {
  for (const { partition, body, ...row } of rows)
    await store.transact(partition, [{ kind: "put", row: { ...row, body: Buffer.from(body, "base64") } }]);
  for (const { name, body, ...blob } of blobs)
    await store.putBlob(name, { ...blob, body: Buffer.from(body, "base64") });
}
