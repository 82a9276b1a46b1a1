import { expect, test } from "vitest";
import { standingAt, withMember } from "../../src/features/bulk/groups.ts";

const at = (task) => standingAt({ name: "test", version: "1.0.0" }, [task]);
const grouped = (count, member) =>
  Array.from({ length: count }).reduce((groups, _each, index) => withMember(groups, `i${index}`, ...member(index)), []);

test("reasons that all differ do not crowd out the instances that fit", () => {
  const groups = grouped(300, (index) => [at("pay"), index < 290 ? `Reason ${index}` : null]);
  expect(groups.map(({ count }) => count)).toEqual([1, 1, 1, 1, 1, 285, 10]);
  expect(groups.at(-1)).toMatchObject({ fits: true, examples: ["i290", "i291", "i292"] });
});

test("past 100 groups, the rest are still counted by whether they fit", () => {
  const groups = grouped(300, (index) => [at(`t${index}`), index % 4 ? `Reason ${index}` : null]);
  expect(groups.slice(100)).toMatchObject([
    { workflow: null, fits: true, count: 50 },
    { workflow: null, fits: false, count: 150 },
  ]);
});
