// The server that workflows call, in a process of its own.
import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { Readable } from "node:stream";

const MIB = 1024 * 1024;
const noise = randomBytes(MIB);
let records;
let served = 0;

/** Just under 4 MiB of JSON, as a list's API would give it. No two answers are the same, so no cache can share them. */
function largeList() {
  const record = (_, id) => ({ id, title: `Item ${id}`, tags: ["a", "b"], note: randomBytes(32).toString("hex") });
  records ??= Buffer.from(JSON.stringify(Array.from({ length: 33_000 }, record)));
  return [`{"items":`, records, `,"page":${served++}}`];
}

/** `/large` gives a large list, and `/file/N` so many MiB. Any other request gets `{}` once its body has arrived. */
const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const [, kind, mebibytes] = request.url.split("/");
  if (kind === "file") return Readable.from(Array(Number(mebibytes)).fill(noise)).pipe(response);
  response.setHeader("content-type", "application/json");
  if (kind === "large") return Readable.from(largeList()).pipe(response);
  return request.method === "GET" ? response.end("{}") : request.resume().on("end", () => response.end("{}"));
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
