import { microsoft365 } from "./connectors/microsoft365/connector.ts";
import type { BuiltIn } from "./engine/built-in.ts";
import { approval, task } from "./features/approvals/built-in.ts";
import { builtInsOf } from "./features/connections/built-in.ts";
import { file } from "./features/files/built-in.ts";
import { log } from "./features/log/built-in.ts";
import { email } from "./features/mail/built-in.ts";
import { respond } from "./features/replies/built-in.ts";

export const CONNECTORS = [microsoft365];

/** Every function that a workflow can `call` without defining it, besides the standard's `http` and `openapi`. */
export const BUILT_INS: readonly BuiltIn[] = [
  log,
  approval,
  task,
  email,
  file,
  respond,
  ...CONNECTORS.flatMap(builtInsOf),
];
