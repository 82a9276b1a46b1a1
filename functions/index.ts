import { app } from "@azure/functions";
import { limitHeapGrowth } from "../src/base/garbage.ts";
import { flushingMetrics, startInsights } from "../src/insights.ts";
import { createService } from "../src/service.ts";
import { accountSetting, readSettings } from "../src/settings.ts";
import { POISON_QUEUE, WORK_QUEUE } from "../src/storage/names.ts";
import { answerAsSent } from "./http-request.ts";
import { beforeStopping } from "./wind-down.ts";

limitHeapGrowth();
const settings = readSettings(process.env);
const stopInsights = await startInsights(settings);
const service = createService(settings);

/** The local host calls this at start-up. On Azure it would give the sweep's process a sandbox that it never uses. */
export const { warm } = service;

// Without streaming, the Functions host drops a chunked request body, and passes on any other whole, however large.
app.setup({ enableHttpStream: true });

app.http("api", {
  route: "{*path}",
  methods: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"],
  authLevel: "anonymous",
  handler: (request, { invocationId }) => answerAsSent(service.answer, request, invocationId),
});

function registerQueues(suffix: string, connection: string): void {
  app.storageQueue(`work${suffix}`, { queueName: WORK_QUEUE, connection, handler: service.work });
  app.storageQueue(`poison${suffix}`, {
    queueName: POISON_QUEUE,
    connection,
    handler: flushingMetrics(service.poison),
  });
}

registerQueues("", "AzureWebJobsStorage");
for (const { name } of settings.accounts) registerQueues(`-${name}`, accountSetting(name));

app.timer("sweep", { schedule: settings.sweepSchedule, useMonitor: false, handler: flushingMetrics(service.sweep) });

beforeStopping(() => service.close().finally(stopInsights));
