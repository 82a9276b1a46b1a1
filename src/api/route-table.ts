import { TrieRouter } from "hono/router/trie-router";
import type { Route, RouteGroup } from "../http/route.ts";

type Place = [group: number, index: number];

/**
 * Where the route of each path is. That is the same in every service, so a process that starts many, as `weir test`
 * and the simulation do, works it out once. Each later service makes only the groups that it is asked for.
 */
let places: TrieRouter<Place> | undefined;

/** The routes of one service. A worker that gets no HTTP request never makes them. */
export class RouteTable {
  readonly #groups: readonly RouteGroup[];
  readonly #made: (readonly Route[])[] = [];

  constructor(groups: readonly RouteGroup[]) {
    this.#groups = groups;
  }

  get all(): Route[] {
    return this.#groups.flatMap((_make, group) => this.#routesOf(group));
  }

  /** The routes that have this path, whatever their method, each with the path's parameters. */
  at(path: string): [Route, Record<string, string>][] {
    places ??= this.#findPlaces();
    const matches = places.match("ALL", path)[0] as [Place, Record<string, string>][];
    return matches.map(([[group, index], params]) => [this.#routesOf(group)[index] as Route, params]);
  }

  #routesOf(group: number): readonly Route[] {
    this.#made[group] ??= this.#groups[group]?.() ?? [];
    return this.#made[group];
  }

  #findPlaces(): TrieRouter<Place> {
    const router = new TrieRouter<Place>();
    for (const group of this.#groups.keys())
      for (const [index, { path }] of this.#routesOf(group).entries())
        router.add("ALL", path.replaceAll(/\{(\w+)\}/g, ":$1"), [group, index]);
    return router;
  }
}
