// Alerts of one sort are counted together, with a few examples.
import { z } from "zod";
import { scopeId } from "../../storage/store.ts";
import { alertType } from "./notice.ts";

/** Beyond this many groups, further workflows are counted together. */
const MAX_GROUPS = 50;
const MAX_EXAMPLES = 5;

export const group = z.object({
  type: alertType,
  /** The descendant that it comes from, if it is not the digest's own. */
  scope: scopeId.optional(),
  reason: z.string().optional(),
  workflow: z.string().optional(),
  count: z.number(),
  instances: z.array(z.string()),
  /** Of undelivered mail. */
  addresses: z.array(z.string()).optional(),
  /** That of the first instance. */
  detail: z.string().optional(),
  /** A trouble brings its own. */
  message: z.string().optional(),
});
export type Group = z.infer<typeof group>;

const examples = (earlier: readonly string[] = [], later: readonly string[] = []) =>
  [...new Set([...earlier, ...later])].slice(0, MAX_EXAMPLES);

export function gathered(groups: readonly Group[], added: Group): Group[] {
  const { type, scope, reason, message } = added;
  const alike = groups.filter(
    (each) => each.type === type && each.scope === scope && each.reason === reason && each.message === message,
  );
  const hasRoom = groups.length < MAX_GROUPS || alike.some((each) => each.workflow === added.workflow);
  const workflow = hasRoom ? added.workflow : undefined;
  const present = alike.find((each) => each.workflow === workflow);
  const others = groups.filter((each) => each !== present);
  // A trouble that is told again is still one trouble.
  if (present === undefined || message !== undefined) return [...others, { ...added, workflow }];
  return [
    ...others,
    {
      ...present,
      count: present.count + added.count,
      instances: examples(present.instances, added.instances),
      addresses: added.addresses && examples(present.addresses, added.addresses),
      detail: present.detail ?? added.detail,
    },
  ];
}
