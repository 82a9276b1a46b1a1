// Live instances in an operator's hands, for the fixtures of format 4 and later: labels, a move that has put a finished
// task after the open one, and a bulk move that has been accepted and not begun.
const task = (name) => `{${name}: {set: '\${ . + ["${name}"] }'}}`;
const PAUSE = "{pause: {wait: PT1H}}";

/** `work` lets a worker do what is due. */
export async function beginMoving(scope, work) {
  await scope.publish(`do: [${task("pay")}, ${PAUSE}, ${task("wrong")}]`, { version: "1.0.0" });
  for (const id of ["single", "bulk"]) await scope.start({ id, input: [], labels: { way: id } });
  await work();
  await scope.publish(`do: [${PAUSE}, ${task("pay")}, ${task("right")}]`, { version: "1.1.0" });
  await scope.ok("POST", "/instances/single/migrate", { version: "1.1.0" });
  await scope.ok("POST", "/operations", { action: "migrate", version: "1.1.0", filter: { label: "way:bulk" } });
}

export const bulkMoveOf = async (scope) => (await scope.all("/operations"))[0];

export async function finishMoving(scope) {
  const ended = await Promise.all(["single", "bulk"].map((id) => scope.until({ id }, "completed")));
  const found = await scope.all("/instances?label=way:bulk&version=1.1.0&status=completed");
  return { outputs: ended.map(({ output }) => output), found: found.map(({ id }) => id) };
}
