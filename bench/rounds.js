// Compares systems on a machine whose speed drifts. They take turns, and each ratio is taken within one round.
import { percentile } from "./load.js";

const median = (values) => percentile(values, 0.5);

/** E1 is a time, so less is better there. */
const FIGURES = {
  A: ({ A }) => A.perSecond,
  B: ({ B }) => B.perSecond,
  E: ({ E }) => E.perSecond,
  "E alone, ms": ({ E1 }) => E1.medianMs,
};

const tableOf = (cell) => Object.fromEntries(Object.entries(FIGURES).map(([name, figure]) => [name, cell(figure)]));

function withRange(values) {
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)].map((each) =>
    each.toFixed(2),
  );
  return `${middle} (${least} to ${most})`;
}

/** Weir's storage calls, rows and CPU for each operation, as medians. */
function costsOf(rounds) {
  const mediansOf = (name) =>
    Object.keys(rounds[0][name]).map((part) => [part, median(rounds.map((round) => round[name][part]))]);
  return Object.fromEntries(["A", "B", "E", "E1"].map((name) => [name, Object.fromEntries(mediansOf(name))]));
}

/** `systems` has a function for each, which starts it afresh and measures it. Another goes first in each round. */
export async function interleave(systems, count) {
  const names = Object.keys(systems);
  const rounds = Array.from({ length: count }, () => ({}));
  for (const [number, round] of rounds.entries())
    for (const place of names.keys()) {
      const name = names[(number + place) % names.length];
      round[name] = await systems[name]();
      console.log(`Round ${number + 1}, ${name}: ${JSON.stringify(tableOf((figure) => figure(round[name])))}`);
    }

  const rows = names.map((name) => [name, tableOf((figure) => median(rounds.map((round) => figure(round[name]))))]);
  for (const name of systems.weir ? names.filter((each) => each !== "weir") : []) {
    const ratios = (figure) => rounds.map((round) => figure(round.weir) / figure(round[name]));
    rows.push([`weir / ${name}`, tableOf((figure) => withRange(ratios(figure)))]);
  }
  console.table(Object.fromEntries(rows));
  if (!systems.weir) return;
  console.table(costsOf(rounds.map(({ weir }) => weir)));
  console.log(`Peak MB: ${Math.max(...rounds.map(({ weir }) => weir.peakMb))}`);
}
