// The catalogue: a scope's workflows, their versions and their definitions.

import { LRUCache } from "lru-cache";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import type { DefinitionSource } from "../kernel/commit/definitions.ts";
import type { Runnable } from "../kernel/instance/create.ts";
import { MIB } from "../language/sizes.ts";
import type { Page } from "../storage/row-reader.ts";
import type { RowStore } from "../storage/row-store.ts";
import type { RowType } from "../storage/rows.ts";
import type { ScopeId } from "../storage/store.ts";
import { type Found, listAlong, readAlong, type Seeker } from "./inheritance.ts";
import { lineageOf } from "./scope-record.ts";
import type { Version } from "./version.ts";
import { versionRecord } from "./version.ts";

/** Versions stand highest first. */
const workflowRecord = z.object({
  name: z.string(),
  versions: z.array(versionRecord),
  /** Descendants that inherit it cannot override it. */
  locked: z.boolean().optional(),
  /** An ancestor's workflow of this name is used instead, until this scope publishes another version. */
  isReverted: z.boolean().optional(),
  /** A version may be published that is not here yet, and there may be no other. See catalogue.ts. */
  mayLag: z.boolean().optional(),
});
export type WorkflowRecord = z.infer<typeof workflowRecord>;

export const workflowRow: RowType<WorkflowRecord> = { prefix: "workflow", schema: workflowRecord, isLeased: true };

const definitionRecord = z.object({ json: z.string(), source: z.string() });
export const definitionRow: RowType<z.infer<typeof definitionRecord>> = {
  prefix: "definition",
  meter: { bytes: ({ source }) => Buffer.byteLength(source) },
  schema: definitionRecord,
};

/** The highest enabled version. A start takes it by default, and only its schedule and trigger are in force. */
export const liveVersionOf = ({ versions }: WorkflowRecord) => versions.find(({ enabled }) => enabled);

type Inherited = Pick<Found<unknown>, "inheritedFrom">;
export type Workflow = WorkflowRecord & Inherited;

/** The highest lock wins, even over an older override. Without one, the nearest that is not reverted does. */
function inForceOf(line: readonly [Found<WorkflowRecord>, ...Found<WorkflowRecord>[]]): Workflow {
  const { value, inheritedFrom } =
    line.findLast((each) => each.value.locked) ?? line.find((each) => !each.value.isReverted) ?? line[0];
  return { inheritedFrom, ...value };
}

function versionIn({ name, versions }: WorkflowRecord, wanted: string): Version {
  const found = versions.find(({ version }) => version === wanted);
  if (found === undefined) throw new Refusal("not-found", `"${name}" has no version ${wanted}.`);
  return found;
}

/** A scope as it would be if it inherited nothing. */
export const alone = (id: ScopeId): Seeker => ({ id, inheritsFrom: [] });

/** Files the versions of a large set that are published, but not yet in their workflows' rows. */
type Settle = (scope: ScopeId) => Promise<unknown>;

const hasVersions = ({ value }: Found<WorkflowRecord>) => value.versions.length > 0;

export class Workflows implements DefinitionSource {
  readonly #rows: RowStore;
  readonly #settle: Settle;
  readonly #definitions = new LRUCache<string, string>({ maxSize: 16 * MIB, sizeCalculation: ({ length }) => length });

  constructor(rows: RowStore, settle: Settle) {
    this.#rows = rows;
    this.#settle = settle;
  }

  /** Whether any of these rows may lag. If so, they no longer do, and must be read again. */
  async #catchUp(scope: Seeker, found: readonly Found<WorkflowRecord>[]): Promise<boolean> {
    const owners = new Set(
      found.flatMap(({ value, inheritedFrom }) => (value.mayLag ? (inheritedFrom ?? scope.id) : [])),
    );
    await Promise.all([...owners].map(this.#settle));
    return owners.size > 0;
  }

  /** The workflow of this name that is in force in the scope, which may be an ancestor's. */
  async find(scope: Seeker, name: string): Promise<Workflow | undefined> {
    let line = await readAlong(this.#rows, scope, workflowRow, name);
    if (await this.#catchUp(scope, line))
      line = await readAlong({ readShared: this.#rows.read.bind(this.#rows) }, scope, workflowRow, name);
    const [nearest, ...others] = line.filter(hasVersions);
    return nearest && inForceOf([nearest, ...others]);
  }

  async get(scope: Seeker, name: string): Promise<Workflow> {
    const workflow = await this.find(scope, name);
    if (workflow === undefined) throw new Refusal("not-found", `"${scope.id}" has no workflow "${name}".`);
    return workflow;
  }

  async list(scope: Seeker, page: Pick<Page, "limit" | "afterId">): Promise<Workflow[]> {
    let lines = await listAlong(this.#rows, scope, workflowRow, page);
    if (await this.#catchUp(scope, lines.flat()))
      lines = await listAlong(this.#rows, scope, workflowRow, page, hasVersions);
    return lines.map(inForceOf);
  }

  async version(scope: Seeker, name: string, wanted: string): Promise<Version & Inherited> {
    const workflow = await this.get(scope, name);
    return { ...versionIn(workflow, wanted), inheritedFrom: workflow.inheritedFrom };
  }

  /** The named version, or else the live one. */
  async startable(scope: Seeker, name: string, wanted?: string): Promise<Runnable> {
    const workflow = await this.get(scope, name);
    const found = wanted ? versionIn(workflow, wanted) : liveVersionOf(workflow);
    if (!found?.enabled)
      throw new Refusal("wrong-state", `${wanted ? `Version ${wanted}` : "Every version"} of "${name}" is disabled.`);
    return { name, inheritedFrom: workflow.inheritedFrom, ...found };
  }

  async json(scope: ScopeId, hash: string): Promise<string> {
    const json = this.#definitions.get(hash) ?? (await this.definition(scope, hash)).json;
    this.#definitions.set(hash, json);
    return json;
  }

  /**
   * Looks in every ancestor, even one that the scope no longer inherits from, since an instance may have started while it
   * did. Finding a definition there gives no access to that ancestor's secrets.
   */
  async definition(scope: ScopeId, hash: string): Promise<{ json: string; source: string }> {
    for (const each of lineageOf(scope).reverse()) {
      const stored = await this.#rows.readShared(each, definitionRow, hash);
      if (stored) return stored.value;
    }
    throw new Error(`The definition ${hash} is missing`);
  }
}
