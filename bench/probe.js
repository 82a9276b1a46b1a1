// Loaded into the host under test. It counts the storage calls and the bytes written, and tells them when asked.
import { subscribe } from "node:diagnostics_channel";

const counts = { calls: 0, rows: 0, bytes: 0 };
subscribe("weir:storage", ({ rows }) => {
  counts.calls++;
  counts.rows += rows;
});
subscribe("weir:written", (bytes) => {
  counts.bytes += bytes;
});
process.on("message", () => process.send(counts));
