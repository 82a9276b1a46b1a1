// A call keeps its `Idempotency-Key` until it has a definite answer, so that a retry after a timeout sends the same
// key. The key is stored on the outermost `try`, because the call's own frame is removed between attempts. A task
// with a `finally` holds keys too, since `retry` starts it afresh.
import type { Frame } from "../machine.ts";
import type { Run } from "../run.ts";

const MAX_OPEN_KEYS = 2000;

/** A task or list on the way from a call out to the workflow. */
export interface Link extends Pick<Frame, "pointer" | "slot" | "count"> {
  isList: boolean;
}

export const markOf = ({ slot, count = 0, isList }: Link) => (isList ? ` ${slot}.${count}` : ` ${slot}`);

/**
 * Which link of the way holds the call's key, and under what. `site` names the task and the pass of each loop around it,
 * and is the same for every attempt. The way begins with the call.
 */
export function siteOf<Each extends Link>(way: readonly Each[], holdsKeys: (link: Each, index: number) => boolean) {
  const index = way.findLastIndex(holdsKeys);
  if (index < 0) return { index: 0, site: "" };
  return { index, site: way[0]?.pointer + way.slice(0, index).map(markOf).join("") };
}

function locate(run: Run, call: Frame): { keys: Record<string, string>; site: string } {
  const way = [...run.lineage(call)].map((frame) => {
    const { pointer, slot, count } = frame;
    const kind = run.taskOf(frame)?.kind;
    return { pointer, slot, count, frame, kind, isList: kind === undefined };
  });
  const { index, site } = siteOf(way, ({ kind, frame }) => kind === "try" || frame.owesFinally === true);
  const holder = way[index]?.frame ?? call;
  holder.openKeys ??= {};
  return { keys: holder.openKeys, site };
}

export function openKey(run: Run, call: Frame): string {
  const { keys, site } = locate(run, call);
  const key = keys[site] ?? run.drawUuid();
  keys[site] = key;
  const [oldest, ...rest] = Object.keys(keys);
  if (oldest !== undefined && rest.length >= MAX_OPEN_KEYS) delete keys[oldest];
  return key;
}

export function settleKey(run: Run, call: Frame): void {
  const { keys, site } = locate(run, call);
  delete keys[site];
}
