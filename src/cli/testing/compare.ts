import { diffLines } from "diff";
import { stringify } from "yaml";
import { isObject, own } from "../../base/json.ts";
import type { Instance } from "../../client/index.ts";
import { withFilesNarrowed } from "./bodies.ts";
import { stateOf } from "./microsoft365/state.ts";
import { fitsUrl, type Outside } from "./outside.ts";
import type { SeenReply } from "./requests.ts";
import type { Expectation } from "./spec.ts";

/** Only the fields that the test names. */
function narrowed(actual: unknown, expected: unknown): unknown {
  if (!isObject(actual) || !isObject(expected)) return actual;
  return Object.fromEntries(Object.keys(expected).map((name) => [name, own(actual, name) ?? null]));
}

/** An item that the test does not expect is shown by the fields of `brief`. */
function eachNarrowed(actual: readonly object[], expected: readonly object[] | undefined, brief: object): unknown[] {
  return actual.map((each, index) => narrowed(each, expected?.[index] ?? brief));
}

function narrowedHeaders(headers: Record<string, string>, expected: object = {}): object {
  return Object.fromEntries(Object.keys(expected).map((name) => [name, own(headers, name.toLowerCase()) ?? null]));
}

function narrowedCall(
  call: Outside["calls"][number],
  expected: NonNullable<Expectation["calls"]>[number] | undefined,
  files: Outside["files"],
): unknown {
  const { method, url, headers, body = null, bytes = Buffer.alloc(0) } = call;
  if (expected === undefined) return { method, url };
  const spelt = {
    method: expected.method?.toUpperCase() === method ? expected.method : method,
    url: expected.url !== undefined && fitsUrl(expected.url, url) ? expected.url : url,
    headers: narrowedHeaders(headers, expected.headers),
    body,
    file: files.get(expected.file ?? "")?.equals(bytes) ? expected.file : `(${bytes.length} other bytes)`,
  };
  return narrowed(spelt, expected);
}

interface Seen {
  /** The workflow's first. */
  instance: Instance | undefined;
  instances: number;
  reply: SeenReply | null;
  approvals: readonly object[];
}

/** How the run differs from what was expected, or undefined if it does not. */
export function difference(expected: Expectation, seen: Seen, outside: Outside) {
  const { instance, instances, reply, approvals } = seen;
  const { standIn } = outside;
  const requests = outside.calls.length + (standIn?.requests.length ?? 0);
  const { maxRequests = requests } = expected;
  const actual = {
    status: instance?.status,
    output: withFilesNarrowed(instance?.output, expected.output),
    error: narrowed(instance?.error, expected.error),
    suspension: narrowed(instance?.suspension, expected.suspension),
    labels: instance?.labels,
    calls: outside.calls.map((call, index) => narrowedCall(call, expected.calls?.[index], outside.files)),
    mails: eachNarrowed(outside.mails, expected.mails, { to: "", subject: "" }),
    notices: eachNarrowed(outside.notices, expected.notices, { to: "", subject: "" }),
    approvals: eachNarrowed(approvals, expected.approvals, { title: "", status: "" }),
    reply:
      reply && narrowed({ ...reply, headers: narrowedHeaders(reply.headers, expected.reply?.headers) }, expected.reply),
    maxRequests: Math.max(requests, maxRequests),
    instances,
    ...(standIn && stateOf(standIn.tenant, expected, outside.files)),
  };
  const [wanted = "", got = ""] = [expected, narrowed(actual, expected)].map((value) =>
    stringify(value, { sortMapEntries: true, aliasDuplicateObjects: false }),
  );
  const unmocked = outside.unmocked.slice(0, 5).map((call) => `No mock answers ${call}`);
  if (wanted === got) return unmocked.join("\n") || undefined;
  const lines = diffLines(wanted, got).flatMap(({ value, added, removed }) =>
    value
      .trimEnd()
      .split("\n")
      .map((line) => `${added ? "+" : removed ? "-" : " "} ${line}`),
  );
  return ["- expected", "+ actual", "", ...lines, "", ...unmocked].join("\n");
}
