import { z } from "zod";
import { featureFields } from "../../kernel/instance/feature-fields.ts";

export const bulkFields = featureFields({
  /** The latest operations that commanded the instance in formats 1 to 3. */
  operations: z.array(z.string()),
  /** The operation that resumed or retried it, which wants to hear of its next suspension until this time. */
  setGoingBy: z.object({ operation: z.string(), untilMs: z.number() }),
});
