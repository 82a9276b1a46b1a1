import { expect } from "vitest";

/** What the tests of mending share. The mock answers 400 to a body with `bad`, and otherwise gives the body back. */
export function mendingOn(mock) {
  return {
    post: (path, more = "") =>
      `{call: http, with: {method: post, endpoint: '${mock.url}/${path}', body: '\${ . }'}${more && `, ${more}`}}`,
    echo: () => mock.on("*", ({ body }) => ({ status: body?.bad ? 400 : 200, body: body ?? {} })),
    bodiesTo: (path) => mock.to(`/${path}`).map(({ body }) => body),
    keysTo: (path) => mock.to(`/${path}`).map(({ headers }) => headers["idempotency-key"]),
  };
}

export const stateOf = (scope, { id }) => scope.ok("GET", `/instances/${id}/state`);

export async function faulted(scope, body, input) {
  const instance = await scope.run(body, input);
  expect(instance.status).toBe("faulted");
  return instance;
}

/** Gives the instance once it is at rest again. */
export async function mend(scope, instance, action, body) {
  return scope.rest(await scope.ok("POST", `/instances/${instance.id}/${action}`, body));
}

export async function entriesOf(scope, instance, task) {
  const history = await scope.history(instance);
  return history
    .filter((entry) => entry.task === task && entry.type.startsWith("task."))
    .map(({ type }) => type.slice(5));
}
