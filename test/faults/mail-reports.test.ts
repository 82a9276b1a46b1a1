import { expect, onTestFinished, test } from "vitest";
import { Outage } from "../../src/storage/store.ts";
import { useLog } from "../support/log.js";
import { memoryStore } from "../support/memory-store.js";
import { storedRows } from "../support/rows.js";
import { startSmtp } from "../support/smtp.js";
import { skippingAhead, workerForTest } from "../support/workers.js";

const logged = useLog();

test.each([
  ["refuses the entry", () => undefined],
  ["takes the entry and reports failure", (proceed) => proceed()],
])("a refused address is recorded once if storage %s, and the others get the mail once", async (_how, write) => {
  const [smtp, store] = [await startSmtp(), memoryStore()];
  onTestFinished(smtp.close);
  let isDown = true;
  async function intercept(name, [, writes], proceed) {
    const tellsOfIt =
      name === "transact" && writes.some(({ row }) => Buffer.from(row?.body ?? "").includes("email.failed"));
    if (!isDown || !tellsOfIt) return proceed();
    await write(proceed);
    throw new Outage("Injected");
  }
  const settings = { WEIR_SMTP_URL: smtp.url, WEIR_MAIL_FROM: "weir@example.com" };
  const worker = workerForTest(store, { intercept, settings });
  const scope = await worker.scope();
  const instance = await scope.run(
    "do: [{tell: {call: email, with: {to: [ann@example.com, nobody@example.com], subject: S, text: T}}}]",
  );
  await expect.poll(() => logged("report-delayed", scope)).not.toEqual([]);
  isDown = false;
  await skippingAhead(worker, "PT10S", () => storedRows(store, scope.id).keys("dispatch|")).toEqual([]);
  const failures = (await scope.history(instance)).filter(({ type }) => type === "email.failed");
  expect(failures).toMatchObject([{ to: ["nobody@example.com"] }]);
  expect(smtp.to("ann@example.com")).toHaveLength(1);
});
