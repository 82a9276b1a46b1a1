// Counts the rows that lists and counts read, and that a start writes: `node bench/rows.js [sizes]`.
import { rowsRead, rowsWrittenByStarts } from "../test/support/row-counts.js";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 100_000];
const read = {};
for (const size of sizes)
  for (const [query, { rows, calls, items }] of Object.entries(await rowsRead(size)))
    read[query] = { ...read[query], [size]: `${rows} rows, ${calls} calls, ${items} items` };
console.table(read);
console.table(await rowsWrittenByStarts());
