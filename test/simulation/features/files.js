// A file arrives whole, outlasts its first holder while another lives, and leaves nothing once the last is gone.
import assert from "node:assert/strict";
import { download, MIB, put } from "../../support/files.js";
import { CONTENT } from "../file-server.js";
import { DAY_MS, HOUR_MS, pick, sleep } from "../virtual-time.js";

export async function scenario(world, { some }) {
  const scope = await world.createScope({ retention: "PT20M" });
  scope.slicesPerStep = 4;
  const address = `\${ "https://files.test/${scope.id}/\\($workflow.id)/\\(.size)" }`;
  const untilWhole = { when: '$error.detail | test("broke")', retry: { delay: "PT1S" } };
  const handOver = { run: { workflow: { namespace: "tests", name: "deliver" }, await: false } };
  await scope.publish("deliver", [{ nap: { wait: "PT3H" } }, { send: put(address) }]);
  const workflows = {
    copy: [{ get: { try: [{ get: download(address) }], catch: untilWhole } }, { handOver }],
    remake: [
      { read: { call: "file", with: { read: "${ .file }", as: "base64" } } },
      { make: { call: "file", with: { name: "again", base64: "${ . }" } } },
      { handOver },
    ],
    make: [
      { make: { call: "file", with: { name: "first", base64: CONTENT.subarray(0, 50).toString("base64") } } },
      { pass: { run: { workflow: { namespace: "tests", name: "remake", input: { file: "${ . }" } } } } },
    ],
  };
  /** The first of each starts the next, and the last starts `deliver`. */
  const chains = some([["copy"], ["make", "remake"]]);
  for (const name of chains.flat().reverse()) await scope.publish(name, workflows[name]);

  return async () => {
    await Promise.all([
      ...chains.map(([name]) => scope.start(name, name, { input: { size: pick([2, 1000, MIB + 1000]) } })),
      ...some([true, false]).map((uploads) => uploads && scope.must("POST", "/files?name=unused", "abc")),
    ]);
    const all = () => [...scope.instances.values()];
    await scope.until("the clean-up", () => all().every(({ isCleanedUp }) => isCleanedUp), 5 * HOUR_MS);
    const endings = all().map(({ snapshot }) => snapshot.error?.detail ?? snapshot.status);
    const expected = Array(chains.flat().length + chains.length).fill("completed");
    assert.deepEqual(endings, expected, `The instances with files did not all complete: ${endings}`);
    await sleep(DAY_MS + HOUR_MS);
    await scope.untilIdle();
    const left = [...scope.rows()].map(({ key }) => key).filter((key) => key.includes("weir-file-"));
    assert.deepEqual([...left, ...scope.blobNames], []);
  };
}
