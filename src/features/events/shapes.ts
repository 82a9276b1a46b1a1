// Every event is tried against every shape in its scope's routing, so shapes that nobody listens with are retired.

import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../../base/at-most.ts";
import { canonicalJson } from "../../base/json.ts";
import { earliest, isoTime } from "../../base/time.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import { findInstance } from "../../kernel/commit/listing.ts";
import type { Summary } from "../../kernel/instance/view.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Shape } from "../../language/traits.ts";
import { mayUseZone, shapesOf } from "../../language/traits.ts";
import { DAY_MS, MINUTE_MS } from "../../quota/window.ts";
import type { Change, RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Version } from "../../tenancy/version.ts";
import { alone, type Workflows } from "../../tenancy/workflows.ts";
import type { Listener, Retiring, Routing } from "./routing.ts";
import { distinctShapes, routingRow } from "./routing.ts";

/** Longer than it can take from reading that a version is enabled until the new instance is stored. */
const LATE_START_MS = 10 * MINUTE_MS;
/** Reading more instances than this for every event costs more than trying a filter that behaves. */
const MAX_CHEAP_LOOKUP = 20;
const FIRST_PAUSE_MS = MINUTE_MS;

/** While a disabled version has live instances, it is looked at again after `pauseMs`, which doubles up to a day. */
const review = z.object({ dueAtMs: z.number(), pauseMs: z.number() });
type Review = z.infer<typeof review>;

export const shapeReviewRow: RowType<Review> = { prefix: "shapes", schema: review, dueAtMs: ({ dueAtMs }) => dueAtMs };

export interface ShapeNeeds extends Pick<Storage, "rows" | "clock">, Pick<Kernel, "instances" | "programs"> {
  workflows: Pick<Workflows, "list" | "find">;
}

export class Shapes {
  readonly #needs: ShapeNeeds;
  readonly #askedLately = new LRUCache<ScopeId, true>({ ...atMost(1000), ttl: 5000 });
  readonly #overranLately = new LRUCache<ScopeId, true>({ ...atMost(1000), ttl: LATE_START_MS });
  /** The retiring versions, by `scope workflow version`, that have too many recent instances to look through. */
  readonly #busy = new LRUCache<string, true>({ ...atMost(1000), ttl: LATE_START_MS });
  /** Only older versions need these, since a version that is published now stores its own. */
  readonly #zoned = new LRUCache<ScopeId, Shape[]>({
    ...atMost(1000),
    ttl: DAY_MS,
    ignoreFetchAbort: true,
    fetchMethod: (scope) => this.#readZoned(scope),
  });

  constructor(needs: ShapeNeeds) {
    this.#needs = needs;
  }

  async ofVersion(scope: ScopeId, { definition }: Pick<Version, "definition">): Promise<Shape[]> {
    return shapesOf(await this.#needs.programs.get(scope, definition));
  }

  /** The shapes to try an event against. Those that are retiring count only if a late start has made an instance. */
  async inUse(scope: ScopeId, { shapes, retiring }: Routing): Promise<Shape[]> {
    if (retiring.length === 0) return this.#withZones(scope, shapes);
    const revived = retiring.map(async (each) => ((await this.#mayHaveLateStart(scope, each)) ? each.shapes : []));
    return this.#withZones(scope, distinctShapes([...shapes, ...(await Promise.all(revived)).flat()]));
  }

  /** Release 0.1 stored each shape without its workflow's zone, in which the instances now compare an event. */
  async #withZones(scope: ScopeId, shapes: Shape[]): Promise<Shape[]> {
    const doubtful = new Set(shapes.filter(mayUseZone).map(canonicalJson));
    if (doubtful.size === 0) return shapes;
    const zoned = await this.#zoned.forceFetch(scope);
    const inUse = zoned.filter(({ timeZone: _zone, ...bare }) => doubtful.has(canonicalJson(bare)));
    return distinctShapes([...shapes, ...inUse]);
  }

  async #readZoned(scope: ScopeId): Promise<Shape[]> {
    const all = await this.#needs.workflows.list(alone(scope), { limit: Number.POSITIVE_INFINITY });
    const shapes: Shape[] = [];
    for (const version of all.flatMap(({ versions }) => versions))
      if (version.traits.timeZone) shapes.push(...(await this.ofVersion(scope, version)));
    return distinctShapes(shapes.filter(({ timeZone }) => timeZone));
  }

  async #mayHaveLateStart(scope: ScopeId, { workflow, version, sinceMs }: Retiring): Promise<boolean> {
    const key = `${scope} ${workflow} ${version}`;
    if (this.#busy.has(key) && !this.#overranLately.has(scope)) return true;
    let looked = 0;
    const filter = { workflow, version, from: isoTime(sinceMs - LATE_START_MS) };
    const found = await findInstance(this.#needs.rows, scope, filter, (summary) => {
      if (++looked === MAX_CHEAP_LOOKUP) this.#busy.set(key, true);
      return this.#mayListen(scope, summary);
    });
    return found !== undefined;
  }

  /** The change that makes a review due, for the transaction that disables a version. */
  async reviewAt(scope: ScopeId, dueAtMs: number): Promise<Change<Review>> {
    const before = await this.#needs.rows.read(scope, shapeReviewRow, "");
    return { type: shapeReviewRow, id: "", before, after: { dueAtMs, pauseMs: FIRST_PAUSE_MS } };
  }

  /**
   * Called when a filter has overrun its CPU limit. Makes a review due now, so that the filter is retired at once if
   * its last instance has ended.
   */
  async reviewSoon(scope: ScopeId): Promise<void> {
    const { rows, clock } = this.#needs;
    this.#overranLately.set(scope, true);
    if (this.#askedLately.has(scope)) return;
    this.#askedLately.set(scope, true);
    await rows.commitIfUnchanged(scope, await this.reviewAt(scope, clock.nowMs()));
  }

  /** If the routing or the review's own row changes meanwhile, nothing is written, and the review stays due. */
  async review(scope: ScopeId): Promise<void> {
    const { rows, clock } = this.#needs;
    const [before, routing] = [await rows.read(scope, shapeReviewRow, ""), await rows.read(scope, routingRow, "")];
    if (before === undefined) return;
    const { isAwaitingInstances, ...kept } = await this.#sortOut(scope, routing?.value);
    const routed = routing && { ...routing.value, ...kept };
    const isSame = canonicalJson(routed) === canonicalJson(routing?.value);
    const { pauseMs } = before.value;
    const dueAtMs = earliest([
      ...kept.retiring.map(({ sinceMs }) => sinceMs + LATE_START_MS),
      isAwaitingInstances ? clock.nowMs() + pauseMs : undefined,
    ]);
    const after = dueAtMs === undefined ? undefined : { dueAtMs, pauseMs: Math.min(2 * pauseMs, DAY_MS) };
    const also = isSame ? [] : [{ type: routingRow, id: "", before: routing, after: routed }];
    await rows.commitIfUnchanged(scope, { type: shapeReviewRow, id: "", before, after }, { also });
  }

  async #sortOut(scope: ScopeId, routing: Routing | undefined) {
    const { rows, workflows, clock } = this.#needs;
    const all = await workflows.list(alone(scope), { limit: Number.POSITIVE_INFINITY });
    const versions = [
      ...all.flatMap(({ name, versions }) => versions.map((version) => ({ workflow: name, version }))),
      ...(routing?.borrowed ?? []).map(({ workflow, ...rest }) => ({ workflow, version: { ...rest, enabled: false } })),
    ];
    const shapes: Shape[] = [];
    for (const { version } of versions) if (version.enabled) shapes.push(...(await this.ofVersion(scope, version)));
    const needed = new Set(shapes.map(canonicalJson));
    const routed = [...(routing?.shapes ?? []), ...(routing?.retiring ?? []).flatMap((each) => each.shapes)];
    const doubtful = new Set(routed.map(canonicalJson).filter((each) => !needed.has(each)));

    const retiring: Retiring[] = [];
    let isAwaitingInstances = false;
    for (const { workflow, version: given } of doubtful.size > 0 ? versions : []) {
      const { version, enabled } = given;
      const own = enabled
        ? []
        : (await this.ofVersion(scope, given)).filter((each) => doubtful.has(canonicalJson(each)));
      if (own.length === 0) continue;
      const nowMs = clock.nowMs();
      if (await findInstance(rows, scope, { workflow, version }, (summary) => this.#mayListen(scope, summary))) {
        shapes.push(...own);
        isAwaitingInstances = true;
        continue;
      }
      const earlier = routing?.retiring.find((each) => each.workflow === workflow && each.version === version);
      const sinceMs = earlier?.sinceMs ?? nowMs;
      if (sinceMs + LATE_START_MS > nowMs) retiring.push({ workflow, version, shapes: distinctShapes(own), sinceMs });
    }
    const left = [...shapes, ...retiring.flatMap((each) => each.shapes)];
    const borrowed = routing?.borrowed && (await this.#stillRouted(scope, routing.borrowed, left));
    return { shapes: distinctShapes(shapes), retiring, ...(borrowed && { borrowed }), isAwaitingInstances };
  }

  /** A version stays listed while all its shapes are routed, since a later review may be about to retire one of them. */
  async #stillRouted(scope: ScopeId, borrowed: readonly Listener[], shapes: readonly Shape[]): Promise<Listener[]> {
    const routed = new Set(shapes.map(canonicalJson));
    const own = await Promise.all(borrowed.map((each) => this.ofVersion(scope, each)));
    return borrowed.filter((_each, index) => own[index]?.every((shape) => routed.has(canonicalJson(shape))));
  }

  /** Whether the instance may still listen. An ended one may, if `retry` can bring it back. */
  async #mayListen(scope: ScopeId, { id, status }: Summary): Promise<boolean> {
    if (status !== "cancelled") return status !== "completed" && status !== "terminated";
    const instance = await unlessGone(this.#needs.instances.get(scope, id));
    return instance !== undefined && (instance.status !== "cancelled" || instance.mayGoOn === true);
  }
}
